# Hodgkin-Huxley membrane under a steady current: two action potentials (mV, ms, uA/cm^2)
time t in [0, 25]
field V, m, h, n
const Cm = 1, I = 10
const gNa = 120, gK = 36, gL = 0.3, ENa = 50, EK = -77, EL = -54.387
let am = 0.1*(V + 40)/(1 - exp(-(V + 40)/10))
let bm = 4*exp(-(V + 65)/18)
let ah = 0.07*exp(-(V + 65)/20)
let bh = 1/(1 + exp(-(V + 35)/10))
let an = 0.01*(V + 55)/(1 - exp(-(V + 55)/10))
let bn = 0.125*exp(-(V + 65)/80)

Cm*V' = I - gNa*m^3*h*(V - ENa) - gK*n^4*(V - EK) - gL*(V - EL)
m' = am*(1 - m) - bm*m
h' = ah*(1 - h) - bh*h
n' = an*(1 - n) - bn*n
V(0) = -65
m(0) = 0.053
h(0) = 0.596
n(0) = 0.318

reference "reference/nerve_spike.csv"
