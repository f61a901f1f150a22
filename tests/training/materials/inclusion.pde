space x in [-1, 1], y in [-1, 1]
field T
let q = x^2 + y^2
let k = 10 if q < 1/4 else 1
let far = x*(1 - 9/11/(4*q))
div(k*grad(T)) = 0
T = far on boundary
exact T = (2*x/11 if q < 1/4 else far)
