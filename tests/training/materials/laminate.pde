space x in [0, 1], y in [0, 1]
field u, v
let U = (u, v)
let mu = 4 if x + y > 1 else 1
let S = 2*mu*sym(grad(U)) + mu*div(U)*Id
let s = (x + y - 1)/mu
div(S) = 0
U = (s, 2*s) on boundary
exact u = s
exact v = 2*s
