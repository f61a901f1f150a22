# Metal block cooling from 1000 K through two faces, SI units
space x in [0, 0.04], y in [0, 0.02]
time t in [0, 30]
field T
const rho = 8000, c = 500, k = 200

rho*c*T_t = k*(T_xx + T_yy)
T = 1000   at t = 0
T = 300    on x = 0 or y = 0
dn(T) = 0  on rest

reference "reference/block_cooling.csv"
