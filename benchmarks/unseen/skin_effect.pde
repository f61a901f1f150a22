# Current density in a round copper wire that carries 100 A at 20 kHz (SI units)
const a = 3e-3, sigma = 5.8e7, mu0 = 4e-7*pi, omega = 2*pi*2e4, I = 100
space x, y in disc((0, 0), a)
complex field J

lap(J) = 1j*omega*mu0*sigma*J
dn(J) = 1j*omega*mu0*sigma*I/(2*pi*a)  on boundary

reference "reference/skin_effect.csv"
