# A turbine blade's wall, ceramic on nickel alloy, as the gas heats up (SI units)
const coat = 3e-4, L = 3.3e-3
space x in [0, L]
time t in [0, 10]
field T
let k = 1.2 if x < coat else 20
let rhoc = 2.8e6 if x < coat else 3.7e6
let gas = 600 + 1000*(1 - exp(-t/0.5))

rhoc*T_t = diff(k*T_x, x)
T = 600                    at t = 0
-k*dn(T) = 2000*(T - gas)  on x = 0
-k*dn(T) = 800*(T - 600)   on x = L

reference "reference/coated_blade.csv"
