# Simply supported square plate under the load x*y
space x in [0, 1], y in [0, 1]
field u

u_xxxx + 2*u_xxyy + u_yyyy = x*y
u = 0     on boundary
u_xx = 0  on x = 0 or x = 1
u_yy = 0  on y = 0 or y = 1

reference "reference/supported_plate.csv"
