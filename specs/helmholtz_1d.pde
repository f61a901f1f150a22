# Helmholtz equation with wavenumber 20
space x in [0.5, 3.14]
field u

u'' + 400*u = 0
u(0.5) = sin(10)
u(3.14) = sin(62.8)

reference "reference/helmholtz_1d.csv"
