# Poisson's equation in a part read from an STL file, with a manufactured solution
region part = mesh("parts/bracket.stl")
space x, y, z in part
field u
let g = exp(x)*sin(3*y)*cos(2*z)

-lap(u) = 12*g
dn(u) = 0  on z = 0
u = g  on rest

exact u = exp(x)*sin(3*y)*cos(2*z)
