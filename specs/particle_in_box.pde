# Particle in a box: the eigenvalue near 5 and its normalised state
space x in [0, 1]
field psi
unknown E = 5
guess psi = x*(1 - x)

-psi''/2 = E*psi
psi = 0  on boundary
integral(psi^2) = 1

reference "reference/particle_in_box.csv"
exact E = pi^2/2
