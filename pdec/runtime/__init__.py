"""The small interface that generated modules implement, and the ways to load and use them."""

from pdec.runtime.module import Inputs, Outputs, ResidualModule

__all__ = ["Inputs", "Outputs", "ResidualModule"]
