# Predator and prey, populations near 100
time t in [0, 10]
field r, p

r' = 2*r - 0.04*r*p
p' = 0.02*r*p - 1.06*p
r(0) = 100
p(0) = 15

reference "reference/lotka_volterra.csv"
