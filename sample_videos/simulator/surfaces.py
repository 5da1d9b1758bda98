"""Random pictures for tables, cloths, sleeves and printed clutter."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

SIDE = 512
WOODS = [(0.35, 0.55, 0.72), (0.45, 0.7, 0.85), (0.12, 0.2, 0.36), (0.25, 0.48, 0.8), (0.6, 0.72, 0.8)]
#: The five figures' paints, and the cards' yellow: the colours most likely to fool the referee.
GAME_COLOURS = [
    (0.93, 0.93, 0.93),
    (0.2, 0.45, 0.1),
    (0.42, 0.4, 0.38),
    (0.55, 0.22, 0.1),
    (0.12, 0.1, 0.75),
    (0.2, 0.78, 0.92),
]


def random_colour(rng: Generator) -> np.ndarray:
    kind = rng.random()
    if kind < 0.45:
        return np.clip(rng.choice(GAME_COLOURS) * rng.uniform(0.6, 1.1) + rng.normal(0, 0.03, 3), 0, 1)
    if kind < 0.65:
        return np.clip(rng.uniform(0.03, 1) + rng.normal(0, 0.02, 3), 0, 1)
    return rng.uniform(0, 1, 3)


def smooth_noise(rng: Generator, across: int, down: int) -> np.ndarray:
    """Smooth (SIDE, SIDE) noise, interpolated from a grid of that size."""
    return cv2.resize(rng.standard_normal((down, across), np.float32), (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)


def _mix(share: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first.astype(np.float32) + share[..., None].astype(np.float32) * (second - first).astype(np.float32)


def wood(rng: Generator) -> np.ndarray:
    colour = rng.choice(WOODS) * rng.uniform(0.75, 1.15) + rng.normal(0, 0.02, 3)
    rings = np.sin(np.arange(SIDE)[:, None] * rng.uniform(0.1, 0.6) + rng.uniform(1, 4) * smooth_noise(rng, 4, 9))
    grain = rng.uniform(0, 0.3) * rings + 0.25 * smooth_noise(rng, 6, 200) + 0.2 * smooth_noise(rng, 3, 25)
    grain[:: rng.integers(60, 400)] += rng.uniform(0, 2.5)
    return _mix(grain * rng.uniform(0.3, 1.3), colour, colour * 0.72)


def plain(rng: Generator) -> np.ndarray:
    colour = random_colour(rng)
    nap = smooth_noise(rng, 300, 300) * rng.uniform(0, 0.15) + smooth_noise(rng, 8, 8) * rng.uniform(0, 0.1)
    return _mix(nap, colour, colour * 0.6)


def checks(rng: Generator) -> np.ndarray:
    bands = (np.arange(SIDE) / rng.uniform(10, 70) % 1 < rng.choice([0.5, 0.5, 0.12, 0.3])).astype(np.float32)
    share = [(bands + bands[:, None]) / 2, np.maximum(bands, bands[:, None]), bands + 0 * bands[:, None]]
    ground = np.full(3, rng.uniform(0.8, 0.95)) if rng.random() < 0.6 else random_colour(rng)
    return _mix(share[rng.choice(3, p=[0.55, 0.25, 0.2])], ground, random_colour(rng))


def dots(rng: Generator) -> np.ndarray:
    cell = (np.arange(SIDE) / rng.uniform(14, 60) % 1 - 0.5) ** 2
    return _mix(cell + cell[:, None] < rng.uniform(0.01, 0.12), random_colour(rng), random_colour(rng))


def marble(rng: Generator) -> np.ndarray:
    veins = sum(smooth_noise(rng, bumps, bumps) / bumps**0.6 for bumps in (5, 12, 30, 90))
    return _mix(np.clip(np.abs(veins) * rng.uniform(1, 5), 0, 1), random_colour(rng), random_colour(rng))


def printed(rng: Generator) -> np.ndarray:
    """Overlapping blobs, strokes and letters of every size, as on a floral cloth, a box lid or a magazine."""
    picture = np.full((SIDE, SIDE, 3), random_colour(rng) * 255, np.uint8)
    palette = [(random_colour(rng) * 255).tolist() for _ in range(rng.integers(3, 12))]
    for size in np.sort(4 / rng.uniform(0.0005, 1, rng.integers(60, 700)) ** 0.5)[::-1]:
        colour, at, kind = palette[rng.integers(len(palette))], rng.integers(0, SIDE, 2), rng.random()
        if kind < 0.5:
            axes = (size * rng.uniform(0.3, 1.2, 2)).astype(int).tolist()
            cv2.ellipse(picture, at.tolist(), axes, rng.uniform(0, 180), 0, 360, colour, -1, cv2.LINE_AA)
            continue
        outline = (at + rng.normal(0, size, (rng.integers(3, 6), 2))).astype(np.int32)
        if kind < 0.75:
            cv2.fillPoly(picture, [outline], colour, cv2.LINE_AA)
        elif kind < 0.95:
            cv2.polylines(picture, [outline], False, colour, int(rng.integers(1, 4)), cv2.LINE_AA)
        else:
            word = "".join(map(chr, rng.integers(65, 123, 5)))
            cv2.putText(picture, word, at.tolist(), cv2.FONT_HERSHEY_DUPLEX, min(size / 10, 3), colour, 2)
    return picture / np.float32(255) * (1 + rng.uniform(0, 0.12) * smooth_noise(rng, 30, 30))[..., None]


Pattern = Callable[[Generator], np.ndarray]
PATTERNS: dict[Pattern, float] = {wood: 0.27, plain: 0.27, checks: 0.16, dots: 0.05, marble: 0.08, printed: 0.17}


def surface(rng: Generator, pattern: Pattern | None = None) -> np.ndarray:
    """A (SIDE, SIDE, 3) uint8 texture."""
    pattern = pattern or list(PATTERNS)[rng.choice(len(PATTERNS), p=list(PATTERNS.values()))]
    return (np.clip(pattern(rng), 0, 1) * 255).astype(np.uint8)


def jpeg_compressed(picture: np.ndarray, quality: int) -> np.ndarray:
    """A picture after a round trip through JPEG."""
    encoded = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
