# Nonlinear Schrodinger breather, with end values from the whole-line solution
space x in [-5, 5]
time t in [0, pi/2]
complex field h
let ends = 4*exp(1j*t/2)*(cosh(15) + 3*exp(4*1j*t)*cosh(5))/(cosh(20) + 4*cosh(10) + 3*cos(4*t))

1j*h_t + h_xx/2 + abs(h)^2*h = 0
h = 2*sech(x)  at t = 0
h = ends       on boundary

reference "reference/nonlinear_schrodinger.csv"
