# Diffusion with a decaying source
space x in [-1, 1]
time t in [0, 1]
field u

u_t - u_xx + exp(-t)*(1 - pi^2)*sin(pi*x) = 0
u = sin(pi*x)  at t = 0
u = 0          on boundary

exact u = exp(-t)*sin(pi*x)
