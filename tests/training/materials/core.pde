region core = disc((0, 0), 1/2)
space x, y in disc((0, 0), 1)
field u
-div(2*grad(u)) = 8 in core
lap(u) = 0 in not core
u = 0 on boundary
exact u = (log(2) + 1/4 - x^2 - y^2 if inside(core) else -log(x^2 + y^2)/2)
