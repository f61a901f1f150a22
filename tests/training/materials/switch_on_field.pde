space x in [-1, 1]
field u
u'' = (u if u > 0 else 0)
u(-1) = -1
u(1) = sinh(1)
exact u = (sinh(x) if x > 0 else x)
