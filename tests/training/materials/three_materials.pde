space x in [0, 1], y in [0, 1]
field T
let k = 1 if x < 0.4 else (2 if y < 0.3 else 5)
let f = (x - 0.4)*(y - 0.3)/k
div(k*grad(T)) = 0
T = f on boundary
exact T = f
