# Poisson's equation on the unit cube in d dimensions
const d = 10
space x[1..d] in [0, 1]
field u
let g = sum(sin(pi*x[i]/2), i = 1..d)

-lap(u) = pi^2/4*g
u = g  on boundary

exact u = g
