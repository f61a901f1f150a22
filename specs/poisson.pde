# Laplace's equation on a square with four round holes
const a = 0.3, r = 0.1
region square = box([-0.5, 0.5], [-0.5, 0.5])
region holes = disc((a, a), r) + disc((-a, a), r) + disc((a, -a), r) + disc((-a, -a), r)
space x, y in square - holes
field u

lap(u) = 0
u = 0  on holes
u = 1  on square

reference "reference/poisson.csv"
