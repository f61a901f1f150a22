# Find the three coefficients of the Lorenz system from its state at 31 times with 0.5% noise
time t in [0, 3]
field x, y, z
unknown alpha = 1, beta = 1, rho = 1
data "data/inverse_lorenz_noisy.csv"

x' = alpha*(y - x)
y' = x*(rho - z) - y
z' = x*y - beta*z
(x, y, z) = (0, 1, 1.05)  at t = 0

exact alpha = 10, beta = 8/3, rho = 15
reference "reference/lorenz.csv"
