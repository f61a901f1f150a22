region plate = disc((0, 0), 1)
space x, y in plate
field u
-lap(u) = 4
u = 0 on boundary
exact u = 1 - x^2 - y^2
