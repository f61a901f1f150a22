space x in [-1, 1]
field u
u'' = (2 if x > 0 else 0)
u = max(x, 0)^2 on boundary
exact u = max(x, 0)^2
