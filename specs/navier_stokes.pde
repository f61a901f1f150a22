# Steady flow over a backward-facing step, with a do-nothing outlet
region channel = box([0, 4], [0, 2])
region step = box([0, 2], [1, 2])
space x, y in channel - step
field u, v, p
const Re = 100
let U = (u, v)

momentum: dot(U, grad(U)) + grad(p) = lap(U)/Re
mass:     div(U) = 0
inlet:    U = (4*y*(1 - y), 0)   on x = 0
outlet:   dn(U)/Re = p*normal    on x = 4
walls:    U = 0                  on rest

reference "reference/navier_stokes.csv"
