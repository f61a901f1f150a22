# The second excited vibration of HCl in a Morse potential (eV, angstrom, atomic mass units)
space r in [0.5, 3]
field psi
const De = 4.618, a = 1.869, re = 1.2746, mass = 0.9796, B = 2.09008e-3/mass
const hw = 2*a*sqrt(De*B), width = sqrt(2*B/hw)
unknown E = 2.5*hw
guess psi = (2*((r - re)/width)^2 - 1)*exp(-((r - re)/width)^2/2)

-B*psi'' + De*(1 - exp(-a*(r - re)))^2*psi = E*psi
psi = 0  on boundary
integral(psi^2) = 1

reference "reference/morse_vibration.csv"
exact E = 2.5*hw - (2.5*hw)^2/(4*De)
