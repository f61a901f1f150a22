# Axial flow in an annular pipe
space x, y in disc((0, 0), 1) - disc((0, 0), 0.5)
field u

u_xx + u_yy = -1
u = 0  on boundary

reference "reference/annular_pipe.csv"
