# Flow in a square cavity under a sliding lid, at Reynolds number 1000
space x in [0, 1], y in [0, 1]
field u, v, p
const Re = 1000
let U = (u, v)

dot(U, grad(U)) + grad(p) = lap(U)/Re
div(U) = 0
U = (1 - cosh(50*(x - 0.5))/cosh(25), 0)  on y = 1
U = (0, 0)  on rest
p = 0  at x = 0 and y = 0

reference "reference/cavity.csv"
