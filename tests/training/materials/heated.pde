space x in [0, 2]
time t in [0, 1]
field u
let k = 4 if x < 1 else 1
let f = exp(-t)*sin((x - 1)/sqrt(k))/sqrt(k)
u_t = diff(k*u_x, x)
u = f at t = 0
u = f on boundary
exact u = f
