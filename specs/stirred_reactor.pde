# Stirred reactor with Arrhenius kinetics after the coolant drops to 280 K
time t in [0, 10]
field C, T
const k0 = 7.2e10, Ta = 8750, UA = 5e4, Tc = 280
let r = k0*exp(-Ta/T)*C

C' = (1 - C) - r
T' = (350 - T) + 5e4/239*r + UA/23900*(Tc - T)
C(0) = 0.87725294608097
T(0) = 324.475443431599

reference "reference/stirred_reactor.csv"
