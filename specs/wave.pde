# A string fixed at both ends, released from rest in its first and fourth modes
space x in [0, 1]
time t in [0, 1]
field u
const c = 2

u_tt = c^2*u_xx
u = sin(pi*x) + sin(4*pi*x)/2  at t = 0
u_t = 0                        at t = 0
u = 0                          on boundary

exact u = sin(pi*x)*cos(c*pi*t) + sin(4*pi*x)*cos(4*c*pi*t)/2
