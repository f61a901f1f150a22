# Pure Neumann Poisson problem whose source balances; the answer has zero mean
space x in [0, 1], y in [0, 1]
field u

-lap(u) = 2*pi^2*cos(pi*x)*cos(pi*y)
dn(u) = 0  on boundary

reference "reference/neumann_balanced.csv"
