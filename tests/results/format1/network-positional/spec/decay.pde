time t in [0, 1]
field y
y' = -y
y = 1 at t = 0
exact y = exp(-t)
