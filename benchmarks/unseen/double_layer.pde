# Poisson-Boltzmann equation: 10 mM salt water at an electrode held at 150 mV (SI units)
const L = 1e-7
space x in [0, L]
field phi
const e = 1.602176634e-19, kB = 1.380649e-23, NA = 6.02214076e23, eps = 78.5*8.8541878e-12
const T = 298.15, c0 = 10, phi0 = 0.15
const VT = kB*T/e, debye = sqrt(eps*VT/(2*e*NA*c0))

eps*phi'' = 2*e*NA*c0*sinh(phi/VT)
phi(0) = phi0
phi(L) = 0

let g = tanh(phi0/(4*VT))*exp(-x/debye)
exact phi = 2*VT*log((1 + g)/(1 - g))
