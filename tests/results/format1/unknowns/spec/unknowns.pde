time t in [0, 1]
field y
unknown k
data "seen.csv"
y' = -k*y
y = 1 at t = 0
exact y = exp(-2*t)
