# Steady conduction through two stacked materials, conductivity ratio 290
space x in [0, 1], y in [0, 1]
field T
let k = 400 if y > 0.5 else 1.38

div(k*grad(T)) = 0
k*dn(T) = 200  on y = 1
T = 293.15     on y = 0
dn(T) = 0      on rest

reference "reference/two_layer_wall.csv"
