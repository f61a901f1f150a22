# Dam break on a wet bed, inviscid shallow water
space x in [0, 10]
time t in [0, 6]
field h, u
const g = 9.81
let h0 = 0.005 if x < 5 else 0.001

mass:     h_t + diff(h*u, x) = 0
momentum: diff(h*u, t) + diff(h*u^2 + g*h^2/2, x) = 0
h = h0  at t = 0
u = 0   at t = 0
h = h0  on boundary
u = 0   on boundary

reference "reference/dam_break.csv"
