# Kirsch's problem: a quarter of a steel plate with a hole, pulled along x (plane stress, SI units)
const a = 0.01, W = 0.05, E = 210e9, nu = 0.3, S = 100e6
const G = E/(2*(1 + nu)), kappa = (3 - nu)/(1 + nu)
region hole = disc((0, 0), a)
space x, y in box([0, W], [0, W]) - hole
field u, v
let strain = sym(grad((u, v)))
let stress = 2*G*strain + E*nu/(1 - nu^2)*tr(strain)*Id

# The outer edges carry the stresses of the infinite plate.
let r = sqrt(x^2 + y^2)
let th = atan2(y, x)
let q = a^2/r^2
let sxx = S*(1 - q*(3/2*cos(2*th) + cos(4*th)) + 3/2*q^2*cos(4*th))
let syy = S*(-q*(cos(2*th)/2 - cos(4*th)) - 3/2*q^2*cos(4*th))
let sxy = S*(-q*(sin(2*th)/2 + sin(4*th)) + 3/2*q^2*sin(4*th))

div(stress) = 0
dot(normal, stress) = 0           on hole
dot(normal, stress) = (sxx, sxy)  on x = W
dot(normal, stress) = (sxy, syy)  on y = W
u = 0                             on x = 0
stress[1, 2] = 0                  on x = 0
v = 0                             on y = 0
stress[1, 2] = 0                  on y = 0

exact u = S*r/(8*G)*((kappa + 1)*cos(th) + 2*q*((kappa + 1)*cos(th) + cos(3*th)) - 2*q^2*cos(3*th))
exact v = S*r/(8*G)*((kappa - 3)*sin(th) + 2*q*((1 - kappa)*sin(th) + sin(3*th)) - 2*q^2*sin(3*th))
