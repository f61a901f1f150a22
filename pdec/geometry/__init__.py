"""Domains, the places in them, and points on those places."""

from pdec.geometry.domain import Axis, Domain, Place, Sample
from pdec.geometry.formula import Formula
from pdec.geometry.predicates import All, AnyOf, Compare, Not, Predicate

__all__ = [
    "All",
    "AnyOf",
    "Axis",
    "Compare",
    "Domain",
    "Formula",
    "Not",
    "Place",
    "Predicate",
    "Sample",
]
