"""Domains, the places in them, and points on those places."""

from pdec.geometry.domain import Axis, Domain, Place, Sample
from pdec.geometry.formula import Formula
from pdec.geometry.meshes import Mesh
from pdec.geometry.polygons import Polygon
from pdec.geometry.predicates import All, AnyOf, Compare, Inside, Not, OnEdge, Predicate
from pdec.geometry.regions import Combined, Region
from pdec.geometry.solids import Box, Cylinder, Ellipsoid

__all__ = [
    "All",
    "AnyOf",
    "Axis",
    "Box",
    "Combined",
    "Compare",
    "Cylinder",
    "Domain",
    "Ellipsoid",
    "Formula",
    "Inside",
    "Mesh",
    "Not",
    "OnEdge",
    "Place",
    "Polygon",
    "Predicate",
    "Region",
    "Sample",
]
