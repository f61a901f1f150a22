space x in [0, 1]
field T
let k = 4 if x > 0.5 else 1
div(k*grad(T)) = 0
T = 0 at x = 0
T = 5 at x = 1
exact T = 3 + 2*x if x > 0.5 else 8*x
