# Kuramoto-Sivashinsky equation, up to the onset of chaos
space x in [0, 2*pi]
time t in [0, 0.5]
field u

u_t + 100/16*u*u_x + 100/16^2*u_xx + 100/16^4*u_xxxx = 0
u = cos(x)*(1 + sin(x))  at t = 0
periodic x

reference "reference/kuramoto.csv"
