# A spill drifts, spreads and decays in an aquifer for a year (SI units)
const day = 86400
space x in [-100, 400], y in [-100, 100]
time t in [0, 365*day]
field C
const v = 0.5/day, DL = 2*v, DT = 0.4*v, Rf = 1.5, decay = log(2)/(400*day)
const C0 = 0.05, s0 = 10

Rf*C_t + v*C_x = DL*C_xx + DT*C_yy - Rf*decay*C
C = C0*exp(-(x^2 + y^2)/(2*s0^2))  at t = 0
C = 0      on x = -100
dn(C) = 0  on rest

let varx = s0^2 + 2*DL*t/Rf
let vary = s0^2 + 2*DT*t/Rf
exact C = C0*s0^2/sqrt(varx*vary)*exp(-(x - v*t/Rf)^2/(2*varx) - y^2/(2*vary) - decay*t)
