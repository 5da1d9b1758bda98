"""Triangle meshes, primitive solids, and 4 x 4 transforms."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

UP = np.array([0, 0, 1.0])
_IDENTITY = np.eye(4)


@dataclass(frozen=True, eq=False)
class Mesh:
    """Points, normals and colours are (n, 3), uv is (n, 2), faces are (m, 3), the texture is BGR or BGRA."""

    points: np.ndarray
    normals: np.ndarray
    colours: np.ndarray
    uv: np.ndarray
    faces: np.ndarray
    texture: np.ndarray | None = None
    gloss: float = 0.1

    def transformed(self, matrix: np.ndarray) -> "Mesh":
        normals = normalised(self.normals @ np.linalg.inv(matrix[:3, :3]))
        return replace(self, points=transform_points(matrix, self.points), normals=normals)


@dataclass(frozen=True, eq=False)
class Instance:
    """A mesh in the world. A `flat` one lies on the table and receives shadows; `tag` is its id in a label map."""

    mesh: Mesh
    matrix: np.ndarray
    tag: int = 0
    flat: bool = False

    @cached_property
    def mirrored(self) -> bool:
        (a, b, c), (d, e, f), (g, h, i) = self.matrix[:3, :3].tolist()
        return a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g) <= 0


def normalised(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def transform_points(matrix: np.ndarray, points: ArrayLike) -> np.ndarray:
    return np.asarray(points) @ matrix[:3, :3].T + matrix[:3, 3]


def clock_point(hour: float, radius: float, height: float = 0) -> np.ndarray:
    """The point at a clock position around the middle of the table."""
    return np.array([radius * np.sin(hour * np.pi / 6), radius * np.cos(hour * np.pi / 6), height])


def translation(offset: ArrayLike) -> np.ndarray:
    matrix = _IDENTITY.copy()
    matrix[:3, 3] = offset
    return matrix


def rotation(x: float = 0, y: float = 0, z: float = 0) -> np.ndarray:
    """The rotation about the axis (x, y, z) by that vector's length in radians."""
    angle = math.hypot(x, y, z)
    if not angle:
        return _IDENTITY.copy()
    x, y, z, cos, sin = float(x) / angle, float(y) / angle, float(z) / angle, math.cos(angle), math.sin(angle)
    rest = 1 - cos
    return np.array(
        [
            (cos + x * x * rest, x * y * rest - z * sin, x * z * rest + y * sin, 0),
            (x * y * rest + z * sin, cos + y * y * rest, y * z * rest - x * sin, 0),
            (x * z * rest - y * sin, y * z * rest + x * sin, cos + z * z * rest, 0),
            (0, 0, 0, 1),
        ]
    )


def scaling(x: float, y: float, z: float) -> np.ndarray:
    return np.diag([x, y, z, 1.0])


def look_at(origin: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The level frame at `origin` whose x axis points at `target`."""
    x, y, z = target - origin
    return translation(origin) @ rotation(z=np.arctan2(y, x)) @ rotation(y=-np.arctan2(z, np.hypot(x, y)))


def merge(parts: Sequence[Mesh], texture: np.ndarray | None = None, gloss: float = 0.1) -> Mesh:
    starts = np.cumsum([0] + [len(part.points) for part in parts[:-1]])
    points, normals, colours, uv = (
        np.concatenate([getattr(part, name) for part in parts]) for name in ("points", "normals", "colours", "uv")
    )
    faces = np.concatenate([part.faces + start for part, start in zip(parts, starts, strict=True)])
    return Mesh(points, normals, colours, uv, faces, texture, gloss)


def grid_surface(grid: np.ndarray, colour: ArrayLike) -> Mesh:
    """The smooth surface through a (rows, columns, 3) grid of points."""
    rows, columns, _ = grid.shape
    normals = normalised(np.cross(np.gradient(grid, axis=1), np.gradient(grid, axis=0)))
    uv = np.dstack(np.meshgrid(np.linspace(0, 1, columns), np.linspace(1, 0, rows)))
    corner = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    faces = (corner + np.array([0, 1, columns + 1, 0, columns + 1, columns])).reshape(-1, 3)
    return Mesh(
        grid.reshape(-1, 3), normals.reshape(-1, 3), np.tile(colour, (rows * columns, 1)), uv.reshape(-1, 2), faces
    )


def lathe(profile: ArrayLike, colour: ArrayLike, sides: int = 14) -> Mesh:
    """A solid of revolution about z, from (radius, height) pairs, bottom first."""
    radius, height = np.asarray(profile, float).T[:, :, None]
    angle = np.linspace(0, 2 * np.pi, sides + 1)
    radius = np.maximum(radius, 1e-3)
    return grid_surface(np.dstack([radius * np.cos(angle), radius * np.sin(angle), height + 0 * angle]), colour)


def ellipsoid(radii: ArrayLike, centre: ArrayLike, colour: ArrayLike, sides: int = 10) -> Mesh:
    angle = np.linspace(0, np.pi, sides * 2 // 3 + 1)
    sphere = lathe(np.c_[np.sin(angle), -np.cos(angle)], colour, sides)
    return sphere.transformed(translation(centre) @ scaling(*np.broadcast_to(radii, 3)))


def capsule(start: np.ndarray, end: np.ndarray, radius: float, colour: ArrayLike, sides: int = 6) -> Mesh:
    length = float(np.linalg.norm(end - start))
    profile = [(0, -radius / 2), (radius, 0), (radius, length), (0, length + radius / 2)]
    return lathe(profile, colour, sides).transformed(look_at(start, end) @ rotation(y=np.pi / 2))


def rectangle(width: float, height: float, colour: ArrayLike = (1, 1, 1), cuts: int = 2) -> Mesh:
    """A rectangle about the origin that faces up, with its texture's top towards +y."""
    x, y = np.meshgrid(np.linspace(-width / 2, width / 2, cuts), np.linspace(-height / 2, height / 2, cuts))
    return grid_surface(np.dstack([x, y, 0 * x]), colour)


def box(size: ArrayLike, centre: ArrayLike, colour: ArrayLike) -> Mesh:
    quarter = np.pi / 2
    turns = [
        rotation(),
        rotation(x=quarter),
        rotation(x=2 * quarter),
        rotation(x=-quarter),
        rotation(y=quarter),
        rotation(y=-quarter),
    ]
    cube = merge([rectangle(1, 1, colour).transformed(side @ translation((0, 0, 0.5))) for side in turns])
    return cube.transformed(translation(centre) @ scaling(*np.asarray(size)))
