# Find a pre-exponential factor near 1e9 from a semicolon-separated file
time t in [1, 2000]
field D
const arrhenius = 2e-6/7.8e8
unknown A in [1e6, 1e10]
data "data/inverse_rate_constant.csv"

D' = -A*arrhenius*D^2
D(1) = 1000

reference "reference/inverse_rate_constant.csv"
exact A = 7.8e8
