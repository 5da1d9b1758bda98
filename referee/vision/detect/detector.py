"""Runs the detector network on a part of a frame, and decodes its maps into figures, cards and hands."""

import cmath
import math

import cv2
import numpy as np
from referee.media import Frame
from referee.rules import Figure
from referee.vision.exposure import apply_gains
from referee.vision.geometry import Similarity, as_array
from referee.vision.inference import run_network, sigmoid

from . import channels
from .figure_colours import Paints, to_lab
from .hands import decode_hands
from .observation import BACK, FACE, LIKELY, MIN_TRACK_SCORE, PATCH_PX, THUMBNAIL_PX_PER_MM, Detection, Kind, Observation

#: The objects of the first heat maps, in order.
KINDS: list[Kind] = [*Figure, FACE, BACK]
#: Weaker peaks are dropped. A figure on a cloth of its own colour can score this little.
MIN_SCORE = 0.13
#: A patterned cloth has many weak peaks, so each heat map keeps only its best.
MAX_PEAKS = 12
#: A peak is suppressed by one within this many cells that scores this much more.
NMS_CELLS, NMS_MARGIN = 0.8, 0.1


def detect(frame: Frame, box: tuple[float, ...], px_per_mm: float, gains: np.ndarray, paints: Paints) -> Observation:
    """Detect objects of about that scale in a box (left, top, right, bottom) of the frame. The result is in pixels."""
    zoom = channels.PX_PER_MM / px_per_mm
    image, outside, corner = _network_input(frame, box, zoom, gains)
    maps = run_network("detector", image)
    arms, shrink = sigmoid(maps[channels.ARM]), THUMBNAIL_PX_PER_MM / channels.PX_PER_MM
    thumbnail = cv2.resize(image, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    peaks = _peaks(maps[channels.HEAT], math.log(MIN_SCORE / (1 - MIN_SCORE)))
    found = [_decode_object(maps, *peak) for peak in peaks if peak[0] < len(KINDS)]
    at, scores = np.array([one.at for one in found]), np.array([one.score for one in found])
    suppressed = ((abs(at - at[:, None]) < NMS_CELLS) & (scores > scores[:, None] + NMS_MARGIN)).any(axis=1)
    found = [found[index] for index in np.flatnonzero(~suppressed)]
    found += decode_hands(maps, [peak for peak in peaks if peak[0] in channels.HAND_ATTRIBUTES])
    if paints:
        _add_colour_evidence(found, to_lab(thumbnail), arms, paints)
    to_pixels = Similarity(channels.STRIDE / zoom, corner)
    detections = tuple(one.transformed(to_pixels) for one in sorted(found, key=lambda one: -one.score))
    return Observation(frame.time, detections, thumbnail, np.maximum(arms, outside), to_pixels.inverse, Similarity())


def _network_input(
    frame: Frame, box: tuple[float, ...], zoom: float, gains: np.ndarray
) -> tuple[np.ndarray, np.ndarray, complex]:
    """Return the input image, a mask of its cells that lie outside the frame, and the pixel at its top left corner."""
    low, high = np.array(box[:2]), np.array(box[2:])
    size = np.ceil(np.maximum((high - low) * zoom / channels.MULTIPLE - 0.1, 2)).astype(int) * channels.MULTIPLE
    span = np.round(size / zoom).astype(int)
    corner = np.round((low + high - span) / 2).astype(int)
    image = frame.crop((*corner, *(corner + span)), tuple(size))
    # Black padding would look like an object's edge, so pad with the mean colour of the border.
    left, top = np.ceil(np.clip(-corner * zoom, 0, size - 1)).astype(int)
    right, bottom = np.clip((frame.size_wh - corner) * zoom, (left + 1, top + 1), size).astype(int)
    inside = apply_gains(image[top:bottom, left:right], gains)
    fill = cv2.mean(np.concatenate([inside[0], inside[-1], inside[:, 0], inside[:, -1]])[None])
    image = cv2.copyMakeBorder(inside, top, size[1] - bottom, left, size[0] - right, cv2.BORDER_CONSTANT, value=fill)
    outside = np.ones(size[::-1] // channels.STRIDE, np.float32)
    top, bottom, left, right = (round(edge / channels.STRIDE) for edge in (top, bottom, left, right))
    outside[top:bottom, left:right] = 0
    return image, outside, complex(*corner)


def _peaks(heat: np.ndarray, threshold: float) -> list[tuple[int, int, int]]:
    """The (channel, row, column) of each local maximum, highest first."""
    peaks = []
    for channel, layer in enumerate(heat):
        cells = np.flatnonzero((layer == cv2.dilate(layer, np.ones((5, 5), np.uint8))) & (layer > threshold))
        best = cells[np.argsort(-layer.flat[cells], kind="stable")[:MAX_PEAKS]]
        peaks += [(channel, *divmod(cell, layer.shape[1])) for cell in best.tolist()]
    return sorted(peaks, key=lambda peak: -heat[peak])


def _decode_object(maps: np.ndarray, channel: int, row: int, column: int) -> Detection:
    """The figure or the card at a peak, in cells."""
    values = maps[:, row, column].tolist()
    at = complex(column + 0.5, row + 0.5) + complex(*values[channels.CENTRE_OFFSET])
    score, held = (1 / (1 + math.exp(-values[index])) for index in (channel, channels.HELD))
    long, short = (
        cmath.rect(math.exp(length), math.atan2(sine, cosine) / 2)
        for length, cosine, sine in (values[channels.LONG_AXIS], values[channels.SHORT_AXIS])
    )
    short *= 1 if (long / short).imag > 0 else -1
    scale = math.exp(values[channels.SCALE]) * channels.CELLS_PER_MM
    return Detection(KINDS[channel], at, score, scale, held, (long, short))


def _add_colour_evidence(found: list[Detection], colours: np.ndarray, arms: np.ndarray, paints: Paints) -> None:
    """Raise a figure's score where the Lab thumbnail shows its colour. A stand-in is detected by colour alone."""
    cards = [as_array(one.corners) for one in found if one.kind in (FACE, BACK) and one.score >= LIKELY]
    near_arms, scale = cv2.dilate(arms, np.ones((3, 3), np.uint8)), channels.CELLS_PER_MM
    for figure, paint in paints.items():
        blobs = cv2.GaussianBlur(paint.blob_scores(colours, THUMBNAIL_PX_PER_MM), (0, 0), 1)
        blobs *= blobs == cv2.dilate(blobs, np.ones((PATCH_PX, PATCH_PX), np.uint8))
        for _, y, x in _peaks(blobs[None], MIN_TRACK_SCORE)[:4]:
            at, score = complex(x + 0.5, y + 0.5) * arms.shape[1] / colours.shape[1], float(blobs[y, x])
            same = next((one for one in found if one.kind == figure and abs(one.at - at) < paint.size_mm * scale), None)
            if same:
                same.score = 1 - (1 - same.score) * (1 - score)
            elif paint.pointed and all(cv2.pointPolygonTest(card, (at.real, at.imag), False) < 0 for card in cards):
                found.append(Detection(figure, at, score, scale, held=float(near_arms[int(at.imag), int(at.real)])))
