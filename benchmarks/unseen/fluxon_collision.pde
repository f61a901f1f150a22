# Sine-Gordon equation: a fluxon and an antifluxon cross in a long Josephson junction
space x in [-30, 30]
time t in [0, 20]
field phi
const c = 0.6, t0 = 10, w = sqrt(1 - c^2)
let pair = 4*atan(sinh(c*(t - t0)/w)/(c*cosh(x/w)))

phi_tt - phi_xx + sin(phi) = 0
phi = pair             at t = 0
phi_t = diff(pair, t)  at t = 0
phi_x = 0              on boundary

exact phi = pair
