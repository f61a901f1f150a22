time t in [0, 40]
field y
y'' = -y
y = 1 at t = 0
y' = 0 at t = 0
exact y = cos(t)
