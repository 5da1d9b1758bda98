"""Estimate how `referee card` does on other people's pictures, by strongly augmenting a folder of card photos.

python -m calibration.evaluation.cards FOLDER [--count 600] [--seed 1] [--reflections]

Pictures go through the detector and the classifier. The classifier was trained on the same photos, so this measures
light, blur, size and border, not other printings. --reflections adds a reflection to each photo instead.
"""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import typer
from numpy.random import Generator

from referee.media import Frame, read_picture
from referee.rules import Card
from referee.vision.detect.card_search import prominent_card
from sample_videos.simulator import decks
from sample_videos.simulator.arm_model import SKIN_TONES
from sample_videos.simulator.surfaces import jpeg_compressed, printed, surface

from .card_glare import GLARES, add_glare

KINDS = ("scan", "tight crop", "close", "small on a table", "finger", "glare")


def picture_of(face: np.ndarray, kind: str, rng: Generator) -> np.ndarray:
    """A BGR picture of one card, in some other light and through some other camera."""
    card = decks.bordered(decks.reprinted(face, rng), int(rng.integers(2, 16)))
    width = rng.uniform(40, 80) if kind == "small on a table" else np.exp(rng.uniform(np.log(50), np.log(300)))
    outline = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * np.array([1, 87 / 57]) * width / 2
    framed = kind in ("scan", "tight crop")
    angle = (
        rng.integers(4) * np.pi / 2 + rng.normal(0, 0.04 * (kind != "scan")) if framed else rng.uniform(0, 2 * np.pi)
    )
    corners = outline @ np.array([(np.cos(angle), np.sin(angle)), (-np.sin(angle), np.cos(angle))])
    if not framed:
        corners *= np.array([1, rng.uniform(0.6, 1)]) / (1 - corners[:, 1:] / width * rng.uniform(0, 0.15))
    margin = {"scan": 1, "tight crop": rng.uniform(0.9, 1.12), "small on a table": rng.uniform(5, 9)}.get(
        kind, rng.uniform(1.2, 2)
    )
    size = (np.ptp(corners, axis=0) * margin).astype(int)
    corners += size / 2 + (size - np.ptp(corners, axis=0)).clip(0) * rng.uniform(-0.35, 0.35, 2)
    card = cv2.GaussianBlur(card, (0, 0), max(0.4 * card.shape[1] / width, 0.1))
    edges = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * card.shape[1::-1]
    warp = cv2.getPerspectiveTransform(edges.astype(np.float32), corners.astype(np.float32))
    warped = cv2.warpPerspective(card, warp, size.tolist()).astype(np.float32)
    table = np.full((1, 1, 3), 250) if kind == "scan" else cv2.resize(surface(rng), size.tolist())
    picture = (table + (warped[..., :3] - table) * warped[..., 3:] / 255).astype(np.float32)
    middle, corner = corners.mean(0), corners[rng.integers(4)]
    if kind == "finger":
        ends = [(middle + (corner - middle) * share).astype(int).tolist() for share in (0.75, 3)]
        cv2.line(picture, ends[0], ends[1], (rng.choice(SKIN_TONES) * 230).tolist(), int(width * 0.3))
    y, x = np.ogrid[: size[1], : size[0]]
    if kind == "glare":
        spot = middle + (corner - middle) * rng.uniform(0.2, 0.9)
        picture += (
            (255 - picture) * 0.8 * np.exp(-((x - spot[0]) ** 2 + (y - spot[1]) ** 2) / (0.25 * width) ** 2)[..., None]
        )
    warmth, slope = rng.uniform(-0.12, 0.25), rng.uniform(-0.2, 0.2, 2) / size
    light = rng.uniform(0.45, 1.12) * (1 + (x - middle[0]) * slope[0] + (y - middle[1]) * slope[1])[..., None]
    picture = cv2.GaussianBlur(
        picture * light * (1 - warmth, 1 - warmth / 3, 1), (0, 0), width * rng.uniform(0.002, 0.018)
    )
    picture = (picture + rng.normal(0, rng.uniform(0, 6), picture.shape)).clip(0, 255).astype(np.uint8)
    return jpeg_compressed(picture, int(rng.integers(45, 95)))


def trials(deck: decks.Deck, count: int, seed: int) -> Iterator[tuple[str, Card | None, np.ndarray]]:
    """Pictures of each kind in turn, then a fifth as many of card backs and other prints."""
    rng, cards = np.random.default_rng(seed), list(deck)
    for index in range(count):
        kind, card = KINDS[index % len(KINDS)], cards[rng.integers(len(cards))]
        yield kind, card, picture_of(deck[card], kind, rng)
    for index in range(count // 5):
        face = [decks.back(rng), decks.framed(surface(rng, printed)[:300, :200])][index % 2]
        yield "not a card", None, picture_of(face, KINDS[index // 2 % 4], rng)


def reflection_trials(folder: Path, count: int, seed: int) -> Iterator[tuple[str, Card | None, np.ndarray]]:
    """Photos under each kind of reflection in turn."""
    rng, cards = np.random.default_rng(seed), list(decks.read_labels(folder).items())
    for index in range(count):
        kind, (file, card) = list(GLARES)[index % len(GLARES)], cards[rng.integers(len(cards))]
        yield kind, card, add_glare(read_picture(folder / file), kind, rng)


def outcome(card: Card | None, picture: np.ndarray) -> str:
    reading = prominent_card(Frame.from_picture(picture))
    if (reading and reading.card) == card and (reading is None or reading.sure):
        return "right"
    return "wrong" if reading and reading.sure else "referred"


def main(folder: Path, count: int = 600, seed: int = 1, reflections: bool = False) -> None:
    """Print how many pictures of each kind are right, referred and wrong."""
    counts: dict[str, Counter[str]] = {}
    pictures = (
        reflection_trials(folder, count, seed) if reflections else trials(decks.photographed_deck(folder), count, seed)
    )
    for kind, card, picture in pictures:
        counts.setdefault(kind, Counter()).update([outcome(card, picture)])
    for kind, outcomes in counts.items():
        print(kind, json.dumps(outcomes))


if __name__ == "__main__":
    typer.run(main)
