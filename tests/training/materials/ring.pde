space x in [0, 1]
periodic x
field u
let k = 1 if x < 1/4 else 3
diff(k*(u' + 1), x) = 0
u(0.1) = 0.1
exact u = (x if x < 1/4 else (1 - x)/3)
