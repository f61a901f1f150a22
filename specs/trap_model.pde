# Integro-differential trap model; the infinite energy range is cut at 20
space E in [0, 20]
time t in [0, 1]
field P

P_t = -exp(-2*E)*P + exp(-E)*integral(exp(-2*E)*P)
P = exp(-E)  at t = 0

reference "reference/trap_model.csv"
