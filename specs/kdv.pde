# Korteweg-de Vries equation: a cosine breaks up into solitons
space x in [-1, 1]
time t in [0, 1]
field u

u_t + u*u_x + 0.022^2*u_xxx = 0
u = cos(pi*x)  at t = 0
periodic x

reference "reference/kdv.csv"
