# Cantilever with a unit downward point load at mid-span
space x in [0, 1]
field w

w'''' = -delta(x - 1/2)
w(0) = 0
w'(0) = 0
w''(1) = 0
w'''(1) = 0

reference "reference/cantilever_point_load.csv"
