"""Meshes of the five wooden figures, which vary from box to box, and of the table and its clutter."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from referee.rules import Figure

from .meshes import (
    Instance,
    Mesh,
    box,
    capsule,
    ellipsoid,
    lathe,
    merge,
    rectangle,
    rotation,
    scaling,
    transform_points,
    translation,
)
from .surfaces import printed, random_colour, surface

BLACK = (0.03, 0.03, 0.03)


def _paint(rng: Generator, dark: tuple[float, ...], light: tuple[float, ...]) -> np.ndarray:
    return np.clip(np.add(dark, rng.random() * np.subtract(light, dark)) + rng.normal(0, 0.02, 3), 0.01, 1)


def ghost_face(rng: Generator) -> np.ndarray:
    face = np.full((128, 192, 3), 255, np.uint8)
    ink, pen, eye_y = (25, 25, 25), int(rng.integers(1, 4)), int(rng.integers(48, 62))
    for x in (96 - int(rng.integers(9, 15)), 96 + int(rng.integers(9, 15))):
        eye, axes = (x, eye_y + int(rng.integers(-2, 3))), rng.integers(4, 10, 2).tolist()
        cv2.ellipse(face, eye, axes, 0, 0, 360, ink, pen if rng.random() < 0.75 else -1, cv2.LINE_AA)
        cv2.circle(face, eye, 2, ink, -1, cv2.LINE_AA)
        cv2.ellipse(face, (eye[0], eye[1] - 9), (5, 4), 0, 200, 340, ink, pen, cv2.LINE_AA)
    width, slant, teeth = int(rng.integers(14, 22)), rng.uniform(-20, 10), rng.random() < 0.75
    for depth in (4, 10, 16) if teeth else (12, 14):
        cv2.ellipse(face, (96, eye_y + 15), (width, depth), slant, 0, 180, ink, pen, cv2.LINE_AA)
    for x in range(-10, 11, 7) if teeth else ():
        cv2.line(face, (96 + x, eye_y + 19 - x // 5), (97 + x, eye_y + 29 - x // 5), ink, 1, cv2.LINE_AA)
    return face


def _ghost(rng: Generator) -> Mesh:
    height = np.array([0, 0.01, 0.15, 0.3, 0.45, 0.6, 0.72, 0.82, 0.9, 0.96, 0.99, 1])
    radius = 15 * (1 - height ** rng.uniform(2.4, 5)) ** 0.5 * (1 - rng.uniform(0, 0.15) * height)
    radius[0] = 0
    body = lathe(np.c_[radius, 55 * height], _paint(rng, (0.85, 0.87, 0.87), (1, 1, 1)), 16)
    return replace(body, uv=np.c_[body.uv[:, 0], 1 - body.points[:, 2] / 55], texture=ghost_face(rng))


def _bottle(rng: Generator) -> Mesh:
    shoulder, neck, lip = rng.uniform(20, 29), rng.uniform(2.4, 3.4), rng.uniform(0.3, 1.3)
    profile = [(0, 0), (7.3, 0), (7.5, 1), (7.5, shoulder), (6.5, shoulder + 4), (neck + 1, rng.uniform(35, 38))]
    profile += [(neck, 44), (neck + lip, 45), (neck + lip, 48), (neck, 49), (0, 49)]
    return lathe(profile, _paint(rng, (0.1, 0.26, 0.06), (0.36, 0.64, 0.2)), 12)


def _mouse(rng: Generator) -> Mesh:
    fur = _paint(rng, (0.17, 0.18, 0.17), (0.76, 0.62, 0.5) if rng.random() < 0.7 else (0.55, 0.55, 0.55))
    along = np.linspace(0, np.pi, 9)
    girth = 11 * np.sin(along) ** 0.85 * (1 + rng.uniform(0.12, 0.35) * np.cos(along))
    body = lathe(np.c_[girth, -19 * np.cos(along)], fur, 12)
    parts = [body.transformed(translation((0, 0, 9.5)) @ rotation(y=np.pi / 2 + rng.uniform(0, 0.25)))]
    ear, ear_x, ear_y = rng.uniform(3, 5), rng.uniform(7, 12), rng.uniform(6, 9)
    for side in (-1, 1):
        parts.append(ellipsoid((ear * rng.uniform(0.6, 1), ear, ear), (ear_x, side * ear_y, 15), fur, 8))
        parts.append(ellipsoid(1, (15, side * 3, 11), BLACK, 5))
    red, knot, bearing = _paint(rng, (0.08, 0.06, 0.6), (0.38, 0.3, 0.9)), np.array([-18.0, 0, 11]), np.pi
    step, thickness, droop = rng.uniform(2.5, 9), rng.uniform(1.1, 2.1), rng.uniform(-3, 4)
    for _ in range(4):
        bearing += rng.normal(0, 0.4)
        end = np.maximum(knot + np.array([step * np.cos(bearing), step * np.sin(bearing), droop]), [-99, -99, 2])
        parts.append(capsule(knot, end, thickness, red, 5))
        knot = end
    return merge(parts)


def _book(rng: Generator) -> Mesh:
    blue = _paint(rng, (0.3, 0.12, 0.04), (0.72, 0.25, 0.1) if rng.random() < 0.6 else (0.7, 0.48, 0.34))
    pages, thick, cover = _paint(rng, (0.4, 0.58, 0.7), (0.88, 0.93, 0.95)), rng.uniform(9, 13), rng.uniform(2, 3.4)
    inset = rng.uniform(0.3, 3)
    spine = lathe([(0, 0), (1, 0), (1, 0.3), (1, 33.7), (1, 34), (0, 34)], blue, 10)
    parts = [box((25, cover, 34), (0, side * (thick - cover) / 2, 17), blue) for side in (-1, 1)]
    parts.append(box((25 - inset, thick - 2 * cover, 34 - inset), (0, 0, 17), pages))
    parts.append(spine.transformed(translation((-11.5, 0, 0)) @ scaling(rng.uniform(2, 4.5), thick / 2 + 0.2, 1)))
    return merge(parts)


def _chair(rng: Generator) -> Mesh:
    red = _paint(rng, (0.06, 0.05, 0.55), (0.12, 0.1, 0.92) if rng.random() < 0.6 else (0.33, 0.28, 0.88))
    arm, arm_height, back, gap = rng.uniform(4, 6), rng.uniform(16, 21), rng.uniform(29, 36), rng.uniform(0, 5)
    parts = [box((26, arm, arm_height), (0, side * (15 - arm / 2), arm_height / 2), red) for side in (-1, 1)]
    parts.append(box((24, 30 - 2 * arm, 11 - gap), (0, 0, (11 + gap) / 2), red * rng.uniform(0.75, 1)))
    rest = box((6, 30 - rng.choice([2, 2, 2, 0.1]) * arm, back - gap), (0, 0, (back + gap) / 2), red)
    parts.append(rest.transformed(translation((-9, 0, 0)) @ rotation(y=-rng.uniform(0, 0.22))))
    return merge(parts)


def figure_mesh(figure: Figure, rng: Generator) -> Mesh:
    """One box's version of a figure, standing, centred on the origin."""
    mesh = dict(zip(Figure, (_ghost, _bottle, _mouse, _book, _chair), strict=True))[figure](rng)
    mesh = mesh.transformed(scaling(*rng.uniform(0.9, 1.14) * rng.uniform(0.93, 1.07, 3)))
    return replace(mesh.transformed(translation((0, 0, -mesh.points[:, 2].max() / 2))), gloss=rng.uniform(0.05, 0.55))


def resting_pose(mesh: Mesh, position: np.ndarray, orientation: np.ndarray) -> np.ndarray:
    """The transform that rests a mesh on the table at (x, y) in that orientation."""
    return (
        translation((position[0], position[1], -transform_points(orientation, mesh.points)[:, 2].min())) @ orientation
    )


def orientation(figure: Figure, rng: Generator, lying: bool) -> np.ndarray:
    """A random rotation for a figure that stands or lies."""
    spin = rotation(z=rng.uniform(0, 2 * np.pi))
    if not lying:
        return spin
    roll = rng.uniform(0, 2 * np.pi) if figure in (Figure.GHOST, Figure.BOTTLE) else 0
    if figure is Figure.CHAIR:
        roll = rng.integers(4) * np.pi / 2
    return spin @ rotation(x=rng.choice([-1, 1]) * np.pi / 2) @ rotation(z=roll)


def table(texture: np.ndarray, rng: Generator, size: tuple[float, float] = (5000, 5000)) -> Instance:
    """A table top whose texture repeats, mirrored, every half metre or so."""
    mirrored = cv2.copyMakeBorder(texture, 0, len(texture), 0, len(texture), cv2.BORDER_REFLECT)
    top = rectangle(*size, cuts=12)
    uv = transform_points(rotation(z=rng.choice([0, np.pi / 2, rng.uniform(0, np.pi)])), top.points)[
        :, :2
    ] / rng.uniform(600, 1600)
    return Instance(
        replace(top, uv=uv + rng.random(2), texture=mirrored, gloss=rng.uniform(0, 0.2)), np.eye(4), flat=True
    )


def mug(rng: Generator) -> Mesh:
    colour, radius, height = random_colour(rng), rng.uniform(30, 45), rng.uniform(60, 100)
    base, level = radius * rng.uniform(0.7, 1), height * rng.uniform(0.3, 0.9)
    wall = [(0, 0), (base, 0), (base, 2), (radius, height - 1), (radius - 2, height), (radius - 4, height - 1)]
    parts = [
        lathe([*wall, (base - 4, 5)], colour, 20),
        lathe([(radius - 5, level), (0, level)], random_colour(rng) / 2),
    ]
    loop = [np.array([radius - 3 + 26 * np.sin(a), 0, height / 2 + 24 * np.cos(a)]) for a in np.linspace(0, np.pi, 6)]
    parts += [capsule(loop[i], loop[i + 1], 5, colour) for i in range(5)] if rng.random() < 0.7 else []
    return merge(parts, surface(rng)[::3, ::3].copy() if rng.random() < 0.25 else None, rng.uniform(0.1, 0.6))


def snacks(rng: Generator) -> Mesh:
    """A bowl of crisps or sweets."""
    colours = [random_colour(rng) for _ in range(rng.integers(1, 5))]
    bowl = lathe([(0, 0), (35, 1), (62, 28), (60, 28), (33, 4), (0, 4)], random_colour(rng), 18)
    bits = [(rng.uniform(4, 13, 3), (*rng.uniform(-30, 30, 2), 16), rng.choice(colours)) for _ in range(18)]
    return merge([bowl, *(ellipsoid(radii, centre, colour, 6) for radii, centre, colour in bits)])


def clutter_object(rng: Generator) -> Mesh:
    """Something that is no figure but may have a figure's colour: a die, a ball, a pen, a lid, a phone, a box."""
    colour, kind = random_colour(rng), rng.integers(7)
    if kind == 0:
        mesh = box(np.full(3, rng.uniform(12, 26)), (0, 0, 0), colour)
    elif kind == 1:
        mesh = ellipsoid(rng.uniform(11, 35) * rng.uniform(0.85, 1, 3), (0, 0, 0), colour, 14)
    elif kind == 2:
        mesh = capsule(np.zeros(3), np.array([rng.uniform(70, 160), 0, 0]), rng.uniform(3, 8), colour)
    elif kind == 3:
        radius, height = rng.uniform(12, 50), rng.uniform(3, 25)
        mesh = lathe([(0, 0), (radius, 0), (radius, height), (radius - 1, height), (0, height)], colour, 18)
    elif kind == 4:
        mesh = box((rng.uniform(50, 90), rng.uniform(60, 160), rng.uniform(2, 30)), (0, 0, 0), colour)
    elif kind == 5:
        mesh = merge([ellipsoid(rng.uniform(4, 16, 3), rng.normal(0, 11, 3), random_colour(rng), 6) for _ in range(5)])
    else:
        lid = box((*rng.uniform(70, 190, 2), rng.uniform(2, 45)), (0, 0, 0), (1, 1, 1))
        side = rng.integers(120, 512)
        mesh = replace(lid, texture=surface(rng, printed)[:side:2, :side:2].copy())
    return replace(mesh, gloss=rng.uniform(0, 0.5))
