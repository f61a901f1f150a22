region part = mesh("bracket.stl")
space x, y, z in part
field u
lap(u) = 0
u = x*y + z on boundary
exact u = x*y + z
