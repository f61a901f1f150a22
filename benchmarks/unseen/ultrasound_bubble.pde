# Rayleigh-Plesset equation: a 5 micrometre air bubble in water, driven at 300 kHz (SI units)
time t in [0, 1e-5]
field R
const R0 = 5e-6, rho = 998, mu = 1e-3, sigma = 0.0725, kappa = 1.4
const p0 = 101325, pa = 7e4, f = 3e5
let gas = (p0 + 2*sigma/R0)*(R0/R)^(3*kappa)

rho*(R*R'' + 3/2*R'^2) = gas - 2*sigma/R - 4*mu*R'/R - p0 + pa*sin(2*pi*f*t)
R(0) = R0
R'(0) = 0

reference "reference/ultrasound_bubble.csv"
