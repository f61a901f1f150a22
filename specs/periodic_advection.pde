# Pure advection with periodic ends
space x in [0, 1]
time t in [0, 1]
field u

u_t + u_x = 0
u(x, 0) = sin(2*pi*x)
u(0, t) = u(1, t)

reference "reference/periodic_advection.csv"
