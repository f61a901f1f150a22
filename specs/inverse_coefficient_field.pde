# Find the coefficient q(x) from 50 samples of u
space x in [0, 1]
field u
field q(x)
data "data/inverse_coefficient_field.csv"

-u'' + q*u = (pi^2 + x^2)*sin(pi*x)
u = 0  on boundary

reference "reference/inverse_coefficient_field.csv"
