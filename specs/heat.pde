# Heat in a plate that conducts 250,000 times better along y than along x
space x in [0, 1], y in [0, 1]
time t in [0, 5]
field u

u_t = u_xx/(500*pi)^2 + u_yy/pi^2
u = sin(20*pi*x)*sin(pi*y)  at t = 0
u = 0                       on boundary

exact u = sin(20*pi*x)*sin(pi*y)*exp(-(1 + 1/625)*t)
