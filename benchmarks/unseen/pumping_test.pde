# Find an aquifer's transmissivity and storativity from the drawdown in two wells (SI units)
const rw = 0.15, Rout = 300, Q = 0.02
space r in [rw, Rout]
time t in [0, 7200]
field s
unknown T in [1e-5, 1e-1]
unknown S in [1e-6, 1e-2]
data "data/pumping_test.csv"

S*s_t = T*(s_rr + s_r/r)
s = 0                                   at t = 0
-2*pi*r*T*s_r = Q*(1 - exp(-t/120))     on r = rw
s = 0                                   on r = Rout

reference "reference/pumping_test.csv"
exact T = 4.2e-3
exact S = 3.1e-4
