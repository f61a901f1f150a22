"""Write the CSVs of the specs in this folder, and compare each with a second method."""

from pathlib import Path

import numpy as np
from scipy import special
from scipy.integrate import solve_ivp

HERE = Path(__file__).parent


def write(path, header, *columns):
    rows = np.column_stack([np.ravel(column) for column in columns])
    np.savetxt(HERE / path, rows, fmt="%.12e", delimiter=",", header=header, comments="")


def compare(name, answer, second):
    gap = np.abs(answer - second).max() / np.abs(answer).max()
    print(f"{name}: {gap:.0e}")
    assert gap < 1e-8, name


def chebyshev(low, high, degree):
    """Ascending Chebyshev points and their differentiation matrix."""
    j = np.arange(degree + 1)
    x = low + (high - low) * (1 - np.cos(np.pi * j / degree)) / 2
    c = np.where(j % degree == 0, 2, 1) * (-1.0) ** j
    d = np.outer(c, 1 / c) / (x[:, None] - x + np.eye(degree + 1))
    return x, d - np.diag(d.sum(axis=1))


def talbot(transform, x, t, nodes=22):
    """Invert a Laplace transform on the fixed Talbot contour, from a state of rest."""
    if t == 0:
        return np.zeros_like(x)
    angle = np.arange(1, nodes) * np.pi / nodes
    cot, radius = 1 / np.tan(angle), 0.4 * nodes / t
    p = radius * np.r_[1, angle * (cot + 1j)]
    weight = np.r_[0.5, 1 + 1j * (angle + (angle * cot - 1) * cot)] * np.exp(p * t)
    return radius / nodes * (transform(x[:, None], p) @ weight).real


def ramp_response(operator, load, edges, tau, times):
    """Solve u' = operator u from rest; its `edges` rows equal load (1 - exp(-t/tau))."""
    inner = np.setdiff1d(np.arange(len(operator)), edges)
    block = operator[np.ix_(edges, edges)]
    tie = -np.linalg.solve(block, operator[np.ix_(edges, inner)])
    lift = np.linalg.solve(block, load)
    coupling = operator[np.ix_(inner, edges)]
    rate, modes = np.linalg.eig(operator[np.ix_(inner, inner)] + coupling @ tie)
    drive = np.linalg.solve(modes, coupling @ lift)
    t = times[:, None]
    growth = np.expm1(rate * t) / rate - (np.exp(rate * t) - np.exp(-t / tau)) / (rate + 1 / tau)
    u = np.empty((len(times), len(operator)))
    u[:, inner] = ((growth * drive) @ modes.T).real
    u[:, edges] = u[:, inner] @ tie.T - np.expm1(-t / tau) * lift
    return u


def integrate(name, slope, start, t):
    answer, second = (
        solve_ivp(slope, t[[0, -1]], start, method, t, rtol=1e-13, atol=1e-15).y
        for method in ("DOP853", "LSODA")
    )
    compare(
        name, answer / np.ptp(answer, axis=1)[:, None], second / np.ptp(answer, axis=1)[:, None]
    )
    return answer


def nerve_spike():
    def slope(t, state):
        v, m, h, n = state
        return [
            10 - 120 * m**3 * h * (v - 50) - 36 * n**4 * (v + 77) - 0.3 * (v + 54.387),
            (1 - m) / special.exprel(-(v + 40) / 10) - 4 * np.exp(-(v + 65) / 18) * m,
            0.07 * np.exp(-(v + 65) / 20) * (1 - h) - special.expit((v + 35) / 10) * h,
            0.1 * (1 - n) / special.exprel(-(v + 55) / 10) - 0.125 * np.exp(-(v + 65) / 80) * n,
        ]

    t = np.linspace(0, 25, 501)
    state = integrate("nerve_spike", slope, [-65, 0.053, 0.596, 0.318], t)
    write("reference/nerve_spike.csv", "t,V,m,h,n", t, *state)


def ultrasound_bubble():
    def slope(t, state):
        """In micrometres and microseconds."""
        radius, speed = state
        capillary = 2 * 0.0725e6
        pressure = (101325 + capillary / 5) * (5 / radius) ** 4.2 - 101325
        pressure += 7e4 * np.sin(0.6 * np.pi * t) - (capillary + 4e3 * speed) / radius
        return [speed, (pressure / 998 - 1.5 * speed**2) / radius]

    t = np.linspace(0, 10, 501)
    radius, _ = integrate("ultrasound_bubble", slope, [5, 0], t)
    write("reference/ultrasound_bubble.csv", "t,R", 1e-6 * t, 1e-6 * radius)


def skin_effect():
    a, current = 3e-3, 100
    k = np.sqrt(1j * 2 * np.pi * 2e4 * 4e-7 * np.pi * 5.8e7)

    def density(r):
        return current * k / (2 * np.pi * a) * special.iv(0, k * r) / special.iv(1, k * a)

    r, d = chebyshev(0, a, 40)
    operator = r[:, None] * (d @ d - k**2 * np.eye(41)) + d
    operator[-1] = d[-1]
    load = np.r_[np.zeros(40), k**2 * current / (2 * np.pi * a)]
    compare("skin_effect", density(r), np.linalg.solve(operator, load))
    j = np.arange(600) + 0.5
    r, angle = a * np.sqrt(j / 600), j * np.pi * (3 - np.sqrt(5))
    x, y, value = r * np.cos(angle), r * np.sin(angle), density(r)
    write("reference/skin_effect.csv", "x,y,J.re,J.im", x, y, value.real, value.imag)


def coated_blade():
    coat, length, k1, k2, c1, c2, hot, cold = 3e-4, 3.3e-3, 1.2, 20, 2.8e6, 3.7e6, 2000, 800

    def carry(rise, flux, depth, k, c, p):
        """The temperature rise and the heat flux, `depth` nearer to the gas."""
        m = np.sqrt(p * c / k)
        cosh, sinh = np.cosh(m * depth), np.sinh(m * depth)
        return rise * cosh + flux * sinh / (k * m), rise * k * m * sinh + flux * cosh

    def shape(x, p):
        alloy = carry(1, cold, length - np.maximum(x, coat), k2, c2, p)
        return carry(*alloy, np.maximum(coat - x, 0), k1, c1, p)

    def transform(x, p):
        rise, flux = shape(0, p)
        return 1000 / (p * (1 + 0.5 * p)) * shape(x, p)[0] / (rise + flux / hot)

    (x1, d1), (x2, d2) = chebyshev(0, coat, 24), chebyshev(coat, length, 24)
    operator = np.zeros((49, 49))
    operator[:24, :25] = (k1 / c1 * d1 @ d1)[:24]
    operator[25:, 24:] = (k2 / c2 * d2 @ d2)[1:]
    operator[0, :25] = hot * np.eye(25)[0] - k1 * d1[0]
    operator[-1, 24:] = cold * np.eye(25)[-1] + k2 * d2[-1]
    operator[24, :25] = k1 * d1[-1]
    operator[24, 24:] -= k2 * d2[0]
    t = np.linspace(0, 10, 21)
    second = ramp_response(operator, [1000 * hot, 0, 0], [0, 24, 48], 0.5, t)
    compare("coated_blade", np.array([talbot(transform, np.r_[x1, x2[1:]], s) for s in t]), second)
    x = np.linspace(0, length, 45)
    rise = np.array([talbot(transform, x, s) for s in t])
    write("reference/coated_blade.csv", "x,t,T", *np.meshgrid(x, t), 600 + rise)


def morse_vibration():
    depth, a, bond, b = 4.618, 1.869, 1.2746, 2.09008e-3 / 0.9796
    size = np.sqrt(depth / b) / a
    order, quantum = 2 * size - 5, 2 * a * np.sqrt(depth * b)

    def state(r):
        z = 2 * size * np.exp(-a * (r - bond))
        norm = np.sqrt(2 * a * order / special.gamma(2 * size - 2))
        return norm * z ** (order / 2) * np.exp(-z / 2) * special.eval_genlaguerre(2, order, z)

    # A sine basis on an even grid: it vanishes at the spec's own ends.
    j = np.arange(1, 300)
    r, sines = 0.5 + 2.5 * j / 300, np.sin(np.pi * np.outer(j, j) / 300) / np.sqrt(150)
    kinetic = sines * b * (np.pi * j / 2.5) ** 2 @ sines
    levels, states = np.linalg.eigh(kinetic + np.diag(depth * np.expm1(-a * (r - bond)) ** 2))
    second = states[:, 2] * np.sign(states[:, 2] @ state(r)) * np.sqrt(300 / 2.5)
    compare("morse_vibration", state(r), second)
    compare("morse_vibration, E", 2.5 * quantum - (2.5 * quantum) ** 2 / (4 * depth), levels[2])
    write("reference/morse_vibration.csv", "r,psi", r, state(r))


def pumping_test():
    well, outer, transmissivity, storativity = 0.15, 300, 4.2e-3, 3.1e-4
    scale = 0.02 / (2 * np.pi * transmissivity)

    def transform(r, p):
        m = np.sqrt(p * storativity / transmissivity)
        echo = special.kv(0, m * outer) / special.iv(0, m * outer)
        shape = special.kv(0, m * r) - echo * special.iv(0, m * r)
        slope = m * well * (special.kv(1, m * well) + echo * special.iv(1, m * well))
        return scale / (p * (1 + 120 * p)) * shape / slope

    def drawdown(r, t):
        return np.array([talbot(transform, r, s) for s in t])

    log_r, d = chebyshev(np.log(well), np.log(outer), 40)
    operator = transmissivity / storativity * np.exp(-2 * log_r)[:, None] * (d @ d)
    operator[0], operator[-1] = -d[0], np.eye(41)[-1]
    t = np.linspace(0, 7200, 21)
    second = ramp_response(operator, [scale, 0], [0, 40], 120, t)
    compare("pumping_test", drawdown(np.exp(log_r), t), second)
    r = np.geomspace(well, outer, 40)
    write("reference/pumping_test.csv", "r,t,s", *np.meshgrid(r, t), drawdown(r, t))
    r = np.array([10.0, 45.0])
    t = 60.0 * np.array([1, 2, 3, 5, 7, 10, 15, 20, 30, 45, 60, 90, 120])
    write("data/pumping_test.csv", "r,t,s", *np.meshgrid(r, t), drawdown(r, t))


if __name__ == "__main__":
    nerve_spike()
    ultrasound_bubble()
    skin_effect()
    coated_blade()
    morse_vibration()
    pumping_test()
