# Harmonic oscillator over 135 periods, with its data at an interior point
space x in [-300, 300]
field y

y''/2 + y = 0
y(0) = 1
y'(0) = 0

reference "reference/long_oscillator.csv"
