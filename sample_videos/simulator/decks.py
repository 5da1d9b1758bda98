"""Card faces and backs for the simulator, and their loading from a folder of photos."""

import csv
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from referee.errors import InputError
from referee.media import read_picture
from referee.rules import Card, Colour, Figure, Item

from .meshes import Mesh, rectangle
from .surfaces import smooth_noise

CARD_MM = (57.0, 87.0)
#: A face is stored as its panel and a thin margin of border, whose white has the level PAPER.
FACE_WH = (156, 246)
MARGIN_PX = 4
PAPER = 235

Deck = dict[Card, np.ndarray]


def _panel_corners(photo: np.ndarray) -> np.ndarray:
    """The (4, 2) corners, clockwise from top left, of the yellow panel of a large upright card."""
    blue, green, red = cv2.split(cv2.GaussianBlur(photo, (5, 5), 0).astype(np.float32) + 1)
    yellow = (np.minimum(green, red) / blue > 1.45).astype(np.uint8)
    outlines = cv2.findContours(yellow, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    size = np.array(photo.shape[1::-1])
    inner = [o for o in outlines if (o.min((0, 1)) > 0).all() and (o.max((0, 1)) < size - 1).all()]
    # A wooden table is yellow too. The hole that the card leaves in it winds the other way.
    outline = min(inner, key=lambda o: cv2.contourArea(o, oriented=True))[:, 0].astype(np.float32)
    low, high = outline.min(0), outline.max(0)
    x, y = ((outline - low) / (high - low)).T
    wide, tall = abs(x - 0.5) < 0.35, abs(y - 0.5) < 0.4
    lines = []
    for side in (tall & (x < 0.12), wide & (y < 0.08), tall & (x > 0.88), wide & (y > 0.92)):
        dx, dy, x0, y0 = cv2.fitLine(outline[side], cv2.DIST_HUBER, 0, 0.01, 0.01).ravel()
        lines.append(np.cross((x0, y0, 1), (x0 + dx, y0 + dy, 1)))
    corners = np.cross(lines, np.roll(lines, -1, axis=0))
    return (corners[:, :2] / corners[:, 2:]).astype(np.float32)


def rectified(photo: np.ndarray) -> np.ndarray:
    """Rectify the face in a photo, and white-balance it against its own border."""
    width, height = FACE_WH
    panel = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (np.array(FACE_WH) - 2 * MARGIN_PX) + MARGIN_PX
    warp = cv2.getPerspectiveTransform(_panel_corners(photo), (3 * panel).astype(np.float32))
    face = cv2.resize(cv2.warpPerspective(photo, warp, (3 * width, 3 * height)), FACE_WH, interpolation=cv2.INTER_AREA)
    y, x = np.mgrid[:height, :width]
    basis, rim = np.dstack([x, y, np.ones_like(x)]), (x % (width - 1) == 0) | (y % (height - 1) == 0)
    white = basis @ np.linalg.lstsq(basis[rim], face[rim].astype(float))[0]
    return np.clip(face / white * PAPER, 0, 255).astype(np.uint8)


def read_labels(folder: Path) -> dict[str, Card]:
    """Read the card in each photo from the folder's labels.tsv (file, shape1, colour1, shape2, colour2)."""
    if not (path := folder / "labels.tsv").is_file():
        raise InputError(f"{folder} has no labels.tsv. List each photo there with its two shapes and colours.")
    cards = {}
    with path.open(encoding="utf-8-sig") as labels:
        for line, row in enumerate(csv.DictReader(labels, delimiter="\t"), 2):
            try:
                cards[row["file"]] = Card(*(Item(Figure(row[f"shape{n}"]), Colour(row[f"colour{n}"])) for n in (1, 2)))
            except (KeyError, ValueError) as error:
                raise InputError(f"Cannot use line {line} of {path}: {error}. Check its shapes and colours.") from error
    return cards


def photographed_deck(folder: Path) -> Deck:
    """Load a folder with a labels.tsv and one upright photo of each card."""
    deck = {}
    for file, card in read_labels(folder).items():
        try:
            deck[card] = rectified(read_picture(folder / file).picture())
        except (ValueError, OSError, cv2.error) as error:
            raise InputError(f"Cannot use {file} in {folder}: {error}. It must show one whole upright card.") from error
    return deck


def reprinted(face: np.ndarray, rng: Generator, strength: float = 1.0) -> np.ndarray:
    """The face as another printing or camera might show it: other inks, saturation and contrast."""
    hsv = cv2.cvtColor(face.astype(np.float32) / PAPER, cv2.COLOR_BGR2HSV)
    hue_knots = rng.normal(0, 1, 4) * (5, 5, 12, 9) * strength
    hsv[..., 0] = (hsv[..., 0] + np.interp(hsv[..., 0], (0, 50, 120, 220), hue_knots, period=360)) % 360
    hsv[..., 1] = np.minimum(hsv[..., 1] * np.exp(rng.uniform(-0.3, 0.35) * strength), 1)
    hsv[..., 2] **= np.exp(rng.uniform(-0.4, 0.2) * strength - hsv[..., 1] * rng.uniform(0, 0.6) * strength)
    return np.clip(cv2.cvtColor(hsv, cv2.COLOR_HSV2BGR) * PAPER, 0, 255).astype(np.uint8)


def _on_paper(picture: np.ndarray, margin_px: int) -> np.ndarray:
    return np.pad(picture, [(margin_px, margin_px), (margin_px, margin_px), (0, 0)], constant_values=PAPER)


def bordered(face: np.ndarray, border_px: int = 10) -> np.ndarray:
    """The whole card as BGRA, with round corners."""
    card = _on_paper(face, border_px)
    alpha, radius = np.zeros(card.shape[:2], np.uint8), 13
    ends = [(x, y) for x in (radius, card.shape[1] - 1 - radius) for y in (radius, card.shape[0] - 1 - radius)]
    alpha[radius:-radius], alpha[:, radius:-radius] = 255, 255
    for end in ends:
        cv2.circle(alpha, end, radius, 255, -1)
    return np.dstack([card, alpha])


def framed(panel: np.ndarray) -> np.ndarray:
    """A picture as a face: a panel with round corners on paper."""
    inner = cv2.resize(panel, np.subtract(FACE_WH, 2 * MARGIN_PX).tolist(), interpolation=cv2.INTER_AREA)
    inner[bordered(inner, 0)[..., 3] == 0] = PAPER
    return _on_paper(inner, MARGIN_PX)


def back(rng: Generator) -> np.ndarray:
    """Streaks of two blues."""
    streaks = smooth_noise(rng, 5, int(rng.integers(14, 30))) + 0.3 * smooth_noise(rng, 20, 60)
    streaks = cv2.warpAffine(streaks, cv2.getRotationMatrix2D((256, 256), rng.uniform(10, 50), 1.5), (512, 512))[
        ::3, ::3
    ]
    dark = np.array([165, 85, 65]) * rng.uniform(0.8, 1.15) + rng.normal(0, 8, 3)
    light = dark + (PAPER - dark) * rng.uniform(0.2, 0.55)
    return framed(np.where(streaks[..., None] > rng.normal(0, 0.3), light, dark).clip(0, 255).astype(np.uint8))


def card_mesh(face: np.ndarray, border_px: int = 10, gloss: float = 0.05) -> Mesh:
    return replace(rectangle(*CARD_MM), texture=bordered(face, border_px), gloss=gloss)
