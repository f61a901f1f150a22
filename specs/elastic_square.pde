# Elastic square under a body force, clamped below and free elsewhere
space x in [0, 1], y in [0, 1]
field u, v
let U = (u, v)
let e = sym(grad(U))
let sigma = 110*tr(e)*Id + 160*e

div(sigma) = (0, 200)
clamped: U = 0                   on y = 0
free:    dot(normal, sigma) = 0  on rest

reference "reference/elastic_square.csv"
