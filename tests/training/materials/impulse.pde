time t in [0, 4]
field y
y'' + y = 3*delta(2*t - 2)
y(0) = 0
y'(0) = 1
exact y = sin(t) + (1.5*sin(t - 1) if t > 1 else 0)
