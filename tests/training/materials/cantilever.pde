# Cantilever with a unit downward point load at mid-span
space x in [0, 1]
field w

w'''' = -delta(x - 1/2)
w(0) = 0
w'(0) = 0
w''(1) = 0
w'''(1) = 0

exact w = -(x^2*(3/2 - x)/6 if x < 1/2 else (3*x - 1/2)/24)
