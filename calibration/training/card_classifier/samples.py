"""Training samples for the card classifier: recoloured, misaligned, occluded, under glare, or negative."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from calibration.training.common import camera_augment
from referee.rules import Colour
from referee.vision.detect.card_classifier import CORNERS, OFFSET_PX, PAIRS, WINDOW_WH, normalise_brightness
from sample_videos.simulator import decks
from sample_videos.simulator.arm_model import SKIN_TONES
from sample_videos.simulator.drawn_deck import PAINTS
from sample_videos.simulator.surfaces import printed, random_colour, surface

from .negatives import Negatives
from .printings import in_other_inks
from .reflections import Reflection

#: Samples are composed at this multiple of the classifier's input size, and then shrunk.
OVERSAMPLE = 2
CANVAS_WH = (WINDOW_WH[0] * OVERSAMPLE, WINDOW_WH[1] * OVERSAMPLE)
#: Recoloured cards are pooled and reused, since making one costs more than sampling from it.
POOL_SIZE = 400
#: The share of cards that are printed in other inks than the photos show.
OTHER_PRINTING_SHARE = 0.7
#: The share of samples with a reflection. The rest keep the classifier confident on plain cards.
REFLECTION_SHARE = 0.6
#: The share of samples with no known card. It is high enough that a search of a whole room finds none.
NEGATIVE_SHARE = 0.27
#: Where a reflection leaves less contrast than this, a real camera's noise and clipping hide the paint.
LOST_CONTRAST = 0.1
#: From this much contrast up, the paint shows in full.
KEPT_CONTRAST = 0.3
#: A colour is recognisable from this many visible pixels. With fewer, the target fades to uniform.
MIN_COLOUR_PX = 25
#: An object's pixels are sampled this far apart on the face, which is about one pixel of the window.
SAMPLE_PX = 3


class CardExample(NamedTuple):
    """A BGR window and its targets: (2, 5) probabilities of the objects' colours, and 8 corner offsets."""

    window: np.ndarray
    drawing: int
    colours: np.ndarray
    upside_down: int
    offsets: np.ndarray


@dataclass
class Drawing:
    """One drawing in each of its colourings, and how much of each pixel belongs to each of its two objects."""

    faces: list[np.ndarray]
    colours: list[tuple[int, int]]
    shares: np.ndarray

    @classmethod
    def of(cls, deck: decks.Deck, pair: tuple) -> "Drawing":
        cards = [card for card in deck if tuple(item.shape for item in card) == pair]
        faces = np.array([deck[card] for card in cards], np.float32)
        faces -= faces.mean(0)
        explained = []
        for side in (0, 1):  # A pixel belongs to the object whose paint better explains how it changes.
            paints = np.array([PAINTS[list(card)[side].colour] for card in cards], np.float32)
            paints -= paints.mean(0)
            explained.append(
                cv2.GaussianBlur(np.einsum("nhwc,nc->hw", faces, paints / np.linalg.norm(paints)), (0, 0), 1.5)
            )
        first = cv2.GaussianBlur((explained[0] > explained[1]).astype(np.float32), (0, 0), 1)
        painted = cv2.dilate((np.maximum(*explained) > 45).astype(np.float32), np.ones((5, 5)))
        colours = [(list(Colour).index(card.first.colour), list(Colour).index(card.second.colour)) for card in cards]
        return cls([deck[card] for card in cards], colours, np.array([first, 1 - first]) * painted)

    @cached_property
    def points(self) -> list[np.ndarray]:
        """For each object, (n, 2) points that cover it, measured from the middle of the face."""
        inner = (cv2.erode(share, np.ones((5, 5)))[::SAMPLE_PX, ::SAMPLE_PX] > 0.5 for share in self.shares)
        return [np.argwhere(mask.T) * SAMPLE_PX - np.array(decks.FACE_WH) / 2 for mask in inner]

    def recoloured(self, rng: Generator) -> tuple[np.ndarray, tuple[int, int]]:
        """Take each object from its own colouring, so that the classifier must look at both, however small."""
        one, other = (
            rng.integers(len(self.faces), size=2) if rng.random() < 0.75 else [rng.integers(len(self.faces))] * 2
        )
        face = cv2.blendLinear(self.faces[one], self.faces[other], 1 - self.shares[1], self.shares[1])
        return face, (self.colours[one][0], self.colours[other][1])


def _doodle(face: np.ndarray, rng: Generator, centre: np.ndarray, size: float) -> None:
    """Paint a random outlined shape that is none of the five figures."""
    colour = (
        np.array(list(PAINTS.values())[rng.integers(5)]) * rng.uniform(0.6, 1)
        if rng.random() < 0.75
        else random_colour(rng) * 255
    )
    for _ in range(rng.integers(1, 6)):
        angle = np.linspace(0, 2 * np.pi, 30 if rng.random() < 0.7 else 5)
        radius = (
            size
            * rng.uniform(0.35, 1)
            * (1 + sum(rng.normal(0, 0.13) * np.cos(k * angle + rng.uniform(0, 7)) for k in (2, 3, 5)))
        )
        outline = np.c_[np.cos(angle + 0.8), np.sin(angle + 0.8)] * np.c_[radius] * rng.uniform(0.4, 1.2, 2)
        outline = (outline + centre + rng.normal(0, size / 3, 2)).astype(np.int32)
        cv2.fillPoly(face, [outline], (colour * rng.uniform(0.75, 1.1)).tolist(), cv2.LINE_AA)
        cv2.polylines(face, [outline], True, (25, 25, 25), int(rng.integers(1, 3)), cv2.LINE_AA)


def _homography(card: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """The homography that puts a card's picture on (4, 2) corners."""
    edges = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32) * card.shape[1::-1] - 0.5
    return cv2.getPerspectiveTransform(edges.astype(np.float32), corners.astype(np.float32))


def _colour_visibility(contrasts: np.ndarray) -> float:
    """Return how recognisable an object's colour is, from 0 to 1, given the contrast left at its points."""
    showing = np.interp(contrasts, (LOST_CONTRAST, KEPT_CONTRAST), (0, 1))
    return float(min(showing.sum() / min(MIN_COLOUR_PX, len(showing)), 1))


class CardSampler:
    """Generates samples. Drawing 0 is "no known card", and each deck's ten drawings follow."""

    def __init__(self, all_decks: list[decks.Deck], negatives: Negatives, rng: Generator) -> None:
        self.rng, self.negatives = rng, negatives
        self.drawings = [Drawing.of(deck, pair) for deck in all_decks for pair in PAIRS]
        # The last deck is the sample deck, whose flat drawings need fewer samples.
        self.shares = np.r_[np.ones(len(self.drawings) - len(PAIRS)), np.full(len(PAIRS), 0.2)]
        self.surfaces = [surface(rng) for _ in range(80)]
        self.prints = [surface(rng, printed) for _ in range(40)]
        self.panels = [
            cv2.inpaint(
                face, cv2.dilate(np.ceil(drawing.shares.sum(0)).astype(np.uint8), np.ones((7, 7))), 3, cv2.INPAINT_TELEA
            )
            for drawing in self.drawings[: len(PAIRS) + 1]
            for face in drawing.faces[:2]
        ]
        self.positives = [self._positive() for _ in range(POOL_SIZE)]
        self.other_cards = [self._other_card() for _ in range(POOL_SIZE // 4)]

    def _pick(self, things: list[np.ndarray]) -> np.ndarray:
        return things[self.rng.integers(len(things))]

    def _any_drawing(self) -> int:
        return int(self.rng.choice(len(self.drawings), p=self.shares / self.shares.sum()))

    def _positive(self) -> tuple[np.ndarray, int, tuple[int, int]]:
        index = self._any_drawing()
        face, colours = self.drawings[index].recoloured(self.rng)
        if self.rng.random() > OTHER_PRINTING_SHARE:
            return self._printed(face), index + 1, colours
        return (
            self._printed(in_other_inks(face, self.drawings[index].shares, colours, self.rng), 0.5),
            index + 1,
            colours,
        )

    def _printed(self, face: np.ndarray, strength: float = 1.3) -> np.ndarray:
        face = decks.reprinted(face, self.rng, self.rng.uniform(0, strength))
        return decks.bordered(face, int(self.rng.integers(1, 17)))

    def _other_card(self) -> np.ndarray:
        rng, kind = self.rng, self.rng.random()
        drawing = self.drawings[rng.integers(len(PAIRS))]
        face, colours = drawing.recoloured(rng)
        face = in_other_inks(face, drawing.shares, colours, rng) if rng.random() < OTHER_PRINTING_SHARE else face
        if kind < 0.05:
            face = decks.back(rng)
        elif kind < 0.14:
            side = rng.integers(60, 400)
            face = decks.framed(self._pick(self.prints if rng.random() < 0.7 else self.surfaces)[-side:, :side])
        elif kind < 0.4:  # The classifier also runs on each card's mirror image, so it must reject the wrong one.
            return cv2.flip(self._positive()[0], 1)
        elif kind < 0.45:
            face = cv2.resize(cv2.rotate(face, int(rng.choice([0, 2]))), decks.FACE_WH)
        else:  # Another edition: the same panel, perhaps one familiar object, and strange ones.
            panel, share = self._pick(self.panels).copy(), drawing.shares[rng.integers(2)]
            if rng.random() < 0.55:
                move = cv2.getRotationMatrix2D((78, 123), rng.normal(0, 25), rng.uniform(0.55, 1.15))
                move[:, 2] = move[:, 2] + rng.normal(0, 16, 2)
                face, share = (cv2.warpAffine(layer, move, decks.FACE_WH) for layer in (face, share))
                panel = cv2.blendLinear(face, panel, share, 1 - share)
            for _ in range(rng.integers(1, 3)):
                _doodle(panel, rng, rng.normal((78, 125), (16, 40)), rng.uniform(22, 62))
            face = in_other_inks(panel, drawing.shares, colours, rng) if rng.random() < 0.5 else panel
        return self._printed(face)

    def sample(self) -> CardExample:
        rng = self.rng
        if rng.random() < 0.12:
            self.positives[rng.integers(len(self.positives))] = self._positive()
        if rng.random() < 0.05:
            self.other_cards[rng.integers(len(self.other_cards))] = self._other_card()
        card, drawing, colours = self.positives[rng.integers(len(self.positives))]
        if rng.random() < NEGATIVE_SHARE:
            card, drawing = self._pick(self.other_cards), 0
        misalignment = rng.choice([0.25, 0.6, 1.0])
        rough = cv2.getRotationMatrix2D(
            (32, 48), rng.normal(0, 6 * misalignment), np.exp(rng.normal(0, 0.08 * misalignment))
        )
        corners = cv2.transform(CORNERS[None], rough)[0] + misalignment * (
            rng.normal(0, 3.5, 2) + rng.normal(0, 2.2, (4, 2))
        )
        upside_down = int(rng.integers(2))
        warped = np.roll(corners, 2 * upside_down, axis=0)
        canvas = self._on_table(card, warped) if drawing or rng.random() < 0.68 else self._no_card()

        targets, reflection = np.eye(len(Colour))[list(colours)], None
        if rng.random() < REFLECTION_SHARE:
            # Negatives get reflections in the same places, so that a reflection's position reveals no drawing.
            middle, warp = np.array(card.shape[1::-1]) / 2, _homography(card, warped)
            objects = [cv2.perspectiveTransform((p + middle)[None], warp)[0] for p in self.drawings[drawing - 1].points]
            aimed = self.drawings[self._any_drawing()].points if rng.random() < 0.3 or not drawing else None
            smaller = min(aimed or self.drawings[drawing - 1].points, key=len).mean(0) + middle
            reflection = Reflection.random(rng, cv2.perspectiveTransform(smaller[None, None], warp)[0, 0], corners)
            visibility = np.array([[_colour_visibility(reflection.contrast_at(points))] for points in objects])
            targets = visibility * targets + (1 - visibility) / len(Colour)
        window = normalise_brightness(self._degraded(canvas, reflection))
        return CardExample(window, drawing, targets, upside_down, ((corners - CORNERS) / OFFSET_PX).ravel())

    def _table(self) -> np.ndarray:
        rng, side = self.rng, self.rng.integers(100, 340)
        if (kind := rng.random()) < 0.15:
            return np.full((*CANVAS_WH[::-1], 3), rng.choice([0, 0, 128, 180, 255]), np.uint8)
        if kind < 0.35:
            return self.negatives.room()
        return cv2.resize(self._pick(self.surfaces)[: side * 3 // 2, -side:], CANVAS_WH)

    def _on_table(self, card: np.ndarray, corners: np.ndarray) -> np.ndarray:
        rng, canvas = self.rng, self._table()
        for _ in range(rng.choice([0, 0, 0, 1, 2])):
            fan = cv2.getRotationMatrix2D((32, 48), rng.normal(0, 14), 1)
            under = self.positives[rng.integers(len(self.positives))][0]
            self._paste(canvas, under, cv2.transform(corners[None], fan)[0] + rng.normal(0, 5, 2))
        self._paste(canvas, card, corners)
        if rng.random() < 0.3:
            self._fingers(canvas)
        return canvas

    def _no_card(self) -> np.ndarray:
        if (kind := self.rng.random()) < 0.5:
            return self.negatives.room() if kind < 0.25 else self.negatives.figure()
        canvas = self._table()
        if kind < 0.92:
            self.negatives.paste_hand(canvas)
        return canvas

    def _paste(self, canvas: np.ndarray, card: np.ndarray, corners: np.ndarray) -> None:
        warped = cv2.warpPerspective(card, _homography(card, corners * OVERSAMPLE - 0.5), CANVAS_WH)
        cv2.copyTo(cv2.cvtColor(warped, cv2.COLOR_BGRA2BGR), (warped[..., 3] > 200).view(np.uint8), canvas)

    def _fingers(self, canvas: np.ndarray) -> None:
        rng = self.rng
        skin, bearing = rng.choice(SKIN_TONES) * rng.uniform(170, 255) + rng.normal(0, 5, 3), rng.uniform(0, 7)
        out, across = np.array([np.cos(bearing), np.sin(bearing)]), np.array([-np.sin(bearing), np.cos(bearing)])
        tip, width = CANVAS_WH * (0.5 + out * rng.uniform(0.05, 0.45)), int(rng.integers(22, 36))
        for finger in range(rng.choice([1, 1, 2, 3, 4])):
            start = tip + across * (finger - 0.5) * width * rng.uniform(1, 1.3) + out * rng.normal(0, 12)
            ends = [point.astype(int).tolist() for point in (start, start + 300 * out)]
            for inset, shade in ((0, 0.7), (5, 0.88), (14, 1)):
                cv2.line(canvas, ends[0], ends[1], (skin * shade).tolist(), width - inset)

    def _degraded(self, canvas: np.ndarray, reflection: Reflection | None) -> np.ndarray:
        rng = self.rng
        window: np.ndarray = cv2.resize(canvas, WINDOW_WH, interpolation=cv2.INTER_AREA).astype(np.float32)
        y, x = np.ogrid[: WINDOW_WH[1], : WINDOW_WH[0]]
        if rng.random() < 0.22:  # A shadow's edge.
            bearing = rng.uniform(0, 7)
            depth = ((x - 32) * np.cos(bearing) + (y - 48) * np.sin(bearing) + rng.normal(0, 20)) / rng.uniform(2, 25)
            window *= (1 - rng.uniform(0.1, 0.45) * depth.clip(0, 1))[..., None]
        # Apply the reflection before the camera's blur and tint, or after them so that it stays pure white.
        if reflection and rng.random() < 0.45:
            window, reflection = reflection.over(window), None
        if rng.random() < 0.12:  # Motion.
            window = cv2.blur(window, (int(rng.choice([1, 3, 5])), int(rng.choice([1, 3, 5]))))
        kept = np.minimum(rng.uniform(0.42, 1.5) * np.roll([1, rng.uniform(0.55, 1.2)], rng.integers(2)), 1)
        small = cv2.resize(
            window, (np.array(WINDOW_WH) * np.maximum(kept, 0.33)).astype(int).tolist(), interpolation=cv2.INTER_AREA
        )
        seen = cv2.resize(camera_augment(small, rng, rng.choice([1, 1, 1.12, 0.7, 0.45])), WINDOW_WH)
        return reflection.over(seen).astype(np.uint8) if reflection else seen
