# Find the two coefficients of Burgers' equation from 5,000 values of u
space x in [-1, 1]
time t in [0, 1]
field u
unknown mu1 = 0.5, mu2 = 0.1
data "data/inverse_burgers.csv"

u_t + mu1*u*u_x = mu2*u_xx
u = -sin(pi*x)  at t = 0
u = 0           on boundary

exact mu1 = 1, mu2 = 0.01/pi
reference "reference/burgers.csv"
