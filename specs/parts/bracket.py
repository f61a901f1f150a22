"""Writes bracket.stl: a plate with a cut corner and a bore of 24 sides, as binary STL."""

from pathlib import Path

import numpy as np

SIDES, BORE, THICKNESS = 24, 0.2, 0.4


def triangles() -> np.ndarray:
    angles = 2 * np.pi * np.arange(SIDES + 1) / SIDES
    x, y = np.cos(angles), np.sin(angles)
    reach = 0.5 / np.maximum(np.maximum(abs(x), abs(y)), (x + abs(y)) / (1 + 3**-0.5))
    section = [(BORE, 0.0), (reach, 0.0), (reach, THICKNESS), (BORE, THICKNESS), (BORE, 0.0)]
    grid = np.array([np.column_stack([r * x, r * y, np.full_like(x, z)]) for r, z in section])
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)


if __name__ == "__main__":
    corners = triangles().round(9)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    facets = np.zeros(len(corners), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("", "<u2")])
    facets["normal"] = normals / np.linalg.norm(normals, axis=1, keepdims=True)
    facets["corners"] = corners
    header = b"bracket".ljust(80) + len(facets).to_bytes(4, "little")
    Path(__file__).with_suffix(".stl").write_bytes(header + facets.tobytes())
