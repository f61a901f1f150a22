# A fin with a hot base and an insulated tip
space x in [0, 1]
field T
const m = 2

T_xx = m^2*T
T = 1    at x = 0
T_x = 0  at x = 1

exact T = cosh(m*(1 - x))/cosh(m)
