space x in [0, 1]
field w
let EI = 2 if x < 1/2 else 1
diff(EI*w'', x, 2) = 0
w(0) = 0
w'(0) = 0
w''(1) = 1
w'''(1) = 0
exact w = (x^2/4 if x < 1/2 else 1/16 + (x - 1/2)/4 + (x - 1/2)^2/2)
