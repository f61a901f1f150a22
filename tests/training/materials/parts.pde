space x in [0, 2]
field T
diff(3*T', x) = 0 in x < 1
-diff(T'/2, x) = 1 in x > 1
T(0) = 0
T'(2) = 0
exact T = (x/3 if x < 1 else 4/3 - (x - 2)^2)
