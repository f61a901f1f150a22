# European call option: the data are given at the final time
space S in [0, 150]
time t in [0, 1]
field V
const sigma = 0.2, r = 0.05, K = 50

V_t + sigma^2*S^2*V_SS/2 + r*S*V_S - r*V = 0
V = max(S - K, 0)            at t = 1
V = 0                        on S = 0
V = 150 - K*exp(-r*(1 - t))  on S = 150

reference "reference/black_scholes.csv"
