# Allen-Cahn equation: two phases separate behind thin interfaces
space x in [-1, 1]
time t in [0, 1]
field u

u_t = 0.0001*u_xx + 5*u - 5*u^3
u = x^2*cos(pi*x)  at t = 0
periodic x

reference "reference/allen_cahn.csv"
