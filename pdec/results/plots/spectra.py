"""The tangent kernel's eigenvalues, term by term."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from pdec.results.plots.canvas import blank, literal
from pdec.training.tangent_kernel import Spectrum

# Eigenvalues below this share of a term's largest are rounding.
_ROUNDING = 1e-28
_COLOURS = 10
_DASHES = ("-", "--", ":", "-.")


def draw_spectra(name: str, spectra: Sequence[Spectrum]) -> Figure:
    figure = blank(8.0)
    axes = figure.subplots()
    for k, spectrum in enumerate(spectra):
        values = spectrum.eigenvalues
        values = values[values > _ROUNDING * values.max(initial=0.0)]
        dashes = _DASHES[k // _COLOURS % len(_DASHES)]
        axes.plot(np.arange(len(values)) + 1, values, linestyle=dashes, marker=".", markersize=4)
    axes.set(xscale="log", yscale="log", xlabel="rank", ylabel="eigenvalue")
    axes.set_title(f"{literal(name)}: spectrum of the tangent kernel")
    axes.grid(alpha=0.3)
    labels = [literal(s.label) + (f" (line {s.line})" if s.line else "") for s in spectra]
    figure.legend(axes.lines, labels, loc="outside right upper", frameon=False)
    return figure
