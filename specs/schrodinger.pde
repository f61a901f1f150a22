# Nonlinear Schrodinger breather on a ring
space x in [-5, 5]
time t in [0, pi/2]
complex field h

1j*h_t + h_xx/2 + abs(h)^2*h = 0
h = 2*sech(x)  at t = 0
periodic x

reference "reference/schrodinger.csv"
