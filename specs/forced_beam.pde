# Simply supported steel beam under a harmonic load, starting from rest
space x in [0, 0.5]
time t in [0, 0.1]
field w
const E = 2e11, I = 1e-8/3, rho = 7850, A = 4e-4

E*I*w_xxxx + rho*A*w_tt = 50000*sin(20*pi*t)
w = 0     on boundary
w_xx = 0  on boundary
w = 0     at t = 0
w_t = 0   at t = 0

reference "reference/forced_beam.csv"
