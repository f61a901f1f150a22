# Viscous Burgers equation: a sine wave steepens into a thin front
space x in [-1, 1]
time t in [0, 1]
field u
const nu = 0.01/pi

u_t + u*u_x = nu*u_xx
u = -sin(pi*x)  at t = 0
u = 0           on boundary

reference "reference/burgers.csv"
