"""A measured curve: a cubic spline through two columns, held back where it would overshoot."""

from __future__ import annotations

from dataclasses import dataclass
from os import PathLike

import numpy as np
from numpy.polynomial import polynomial
from numpy.typing import NDArray

from pdec.errors import InputError
from pdec.tables.reading import read_table
from pdec.tables.table import Table

Array = NDArray[np.float64]

# An argument may pass an end by this share of the range, as 2 pi passes 6.283.
SLACK = 1e-4
_ALIKE, _MODEST, _SLIGHT = 4.0, 0.3, 0.01
_MOST_OF_IT, _STEEPER, _ROUNDING = 0.9, 3.0, 1e-12


@dataclass(frozen=True, eq=False)
class Cubics:
    """Between `knots[i]` and the next, the sum of `coefficients[k, i] * (x - knots[i])**k`."""

    knots: Array
    coefficients: Array

    def at(self, x: Array | float, order: int = 0) -> Array:
        """Past an end, the value there."""
        x = np.clip(x, self.knots[0], self.knots[-1])
        cell = np.searchsorted(self.knots[1:-1], x, side="right")
        cubics = polynomial.polyder(self.coefficients[:, cell], order)
        return np.asarray(polynomial.polyval(x - self.knots[cell], cubics, tensor=False))

    def corners(self) -> Array:
        """The ends of each rise or fall that is far steeper than most, tallest first."""
        widths, rises = np.diff(self.knots), np.diff(values := self.at(self.knots))
        slopes = np.abs(rises) / widths
        usual = np.quantile(slopes, _MOST_OF_IT, weights=widths, method="inverted_cdf")
        steep = (slopes > _STEEPER * usual) & (np.abs(rises) > _ROUNDING * np.abs(rises).max())
        turns = np.flatnonzero(np.diff(np.sign(rises) * steep, prepend=0, append=0))
        runs = np.column_stack([turns[:-1], turns[1:]])[steep[turns[:-1]]]
        tallest = runs[np.argsort(-np.ptp(values[runs], axis=1), kind="stable")]
        return self.knots[list(dict.fromkeys(tallest.ravel().tolist()))]

    def shortfall(self, low: float, high: float) -> str:
        """What is missing to cover these arguments; nothing if they are covered."""
        first, last = self.knots[[0, -1]]
        slack = SLACK * (last - first)
        if first - slack <= low and high <= last + slack:
            return ""
        needed = f"at {low:.6g}" if low == high else f"from {low:.6g} to {high:.6g}"
        return f"is needed {needed}, but its table goes from {first:.6g} to {last:.6g}"


def read_curve(path: str | PathLike[str], argument: str, value: str) -> Cubics:
    """Rows may be in any order or repeated. A row with no value is passed over."""
    x, y = _points(read_table(path), argument, value)
    with np.errstate(all="ignore"):
        widths = np.diff(x)
        chords = np.diff(y) / widths
        if np.isfinite(chords / widths**2).all() and np.isfinite(widths**3).all():
            slopes = _one_signed(_limited(_spline_slopes(x, y), chords, widths), y, widths)
            bend = (slopes[:-1] + slopes[1:] - 2 * chords) / widths
            square = (chords - slopes[:-1]) / widths - bend
            return Cubics(x, np.stack([y[:-1], slopes[:-1], square, bend / widths]))
    raise InputError(
        f"{path} has numbers too large or too close to interpolate; change their units"
    )


def _points(table: Table, argument: str, value: str) -> tuple[Array, Array]:
    x, y = _column(table, argument, value), _column(table, value, argument)
    if (lost := np.isnan(x) & ~np.isnan(y)).any():
        row = table.row_numbers[lost.argmax()]
        raise InputError(f"{table.path}, row {row}: '{value}' is given, but '{argument}' is empty")
    filled = np.flatnonzero(~np.isnan(y))
    order = filled[np.argsort(x[filled], kind="stable")]
    x, y, rows = x[order], y[order], table.row_numbers[order]
    if (clash := (x[1:] == x[:-1]) & (y[1:] != y[:-1])).any():
        i = clash.argmax()
        raise InputError(
            f"{table.path}, row {rows[i + 1]}: {argument} = {x[i]:.12g} has another value of "
            f"'{value}' in row {rows[i]}; keep one, or for a step move one of them a little"
        )
    x, first = np.unique(x, return_index=True)
    if len(x) < 2:
        raise InputError(f"{table.path} needs '{value}' at two or more values of '{argument}'")
    return x, y[first]


def _column(table: Table, name: str, other: str) -> Array:
    title = table.find((name, other)).get(name)
    column = None if title is None else table.column(title)
    if column is None:
        raise InputError(
            f"{table.path} has no column '{name}'; its columns are {', '.join(table.names)}"
        )
    return column


def _spline_slopes(x: Array, y: Array) -> Array:
    from scipy.interpolate import CubicSpline

    return CubicSpline(x, y)(x, 1)


def _limited(slopes: Array, chords: Array, widths: Array) -> Array:
    """The filter of Dougherty, Edelman and Hyman (Math. Comp. 52, 1989).

    Slopes within three times the chords keep a cubic monotone. The limit is eased at a smooth
    peak, which is known by the parabolas through neighbouring points agreeing.
    """
    bends = np.diff(chords) / (widths[:-1] + widths[1:])
    central = chords[:-1] + bends * widths[:-1]
    limit = 3 * np.abs([chords[:-1], chords[1:], central]).min(axis=0)
    before, after = np.r_[0, bends][:-1], np.r_[bends, 0][1:]
    sides = (
        (chords[:-1] + before * widths[:-1], before, 1),
        (chords[1:] - after * widths[1:], after, -1),
    )
    sharp = _bulging(chords, widths, bends, np.array([before, after]))
    limit[sharp & (chords[:-1] * chords[1:] < 0)] = 0.0
    for slope, bend, way in sides:
        smooth = ~sharp & (bend * bends > 0) & (slope * central > 0) & (way * central * bends > 0)
        limit = np.maximum(limit, smooth * 1.5 * np.minimum(abs(central), abs(slope)))
    signs = np.sign(np.r_[chords[0], central, chords[-1]])
    return signs * np.clip(signs * slopes, 0, np.r_[3 * abs(chords[0]), limit, 3 * abs(chords[-1])])


def _bulging(chords: Array, widths: Array, bends: Array, beside: Array) -> NDArray[np.bool_]:
    """The inner rows at which a parabola would bulge, as at the edge of a pulse or a hold."""
    rises = chords * widths
    bulge = np.abs(bends) * np.maximum(widths[:-1], widths[1:]) ** 2 / 4
    modest = bulge <= _MODEST * np.abs([rises[:-1], rises[1:]]).max(axis=0)
    alike = ((beside / bends > 1 / _ALIKE) & (beside / bends < _ALIKE)).all(axis=0)
    held = (rises[:-1] * rises[1:] == 0) & (bulge > _SLIGHT * np.ptp(np.r_[0, rises.cumsum()]))
    return np.asarray(held | ~(modest | alike))


def _one_signed(slopes: Array, y: Array, widths: Array) -> Array:
    """Slopes with which a table of one sign never takes the other."""
    if y.min() < 0 < y.max():
        return slopes
    sign, room = 1 if y.max() > 0 else -1, 3 * np.abs(y)
    low, high = np.r_[-room[:-1] / widths, -np.inf], np.r_[np.inf, room[1:] / widths]
    return sign * np.clip(sign * slopes, low, high)
