# Forced Duffing-van der Pol oscillator over a long span
time t in [0, 50]
field y

y'' + 0.2*(y^2 - 1)*y' - y + y^3 = 0.53*cos(t)
y(0) = 0.1
y'(0) = -0.2

reference "reference/duffing_van_der_pol.csv"
