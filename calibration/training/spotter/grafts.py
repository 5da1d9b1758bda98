"""Training clips from grafts, in which real arms race and feint as they were filmed."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from referee.media import Frame
from referee.vision.exposure import white_balance_gains
from referee.vision.geometry import as_array, to_hour
from referee.vision.spot.outputs import FLIP, LENGTH, SIDE
from referee.vision.spot.peaks import TOKEN
from referee.vision.spot.spotter import Spotter, Window
from sample_videos.grafts.grafting import scripted
from sample_videos.simulator.decks import Deck
from sample_videos.simulator.meshes import clock_point
from sample_videos.simulator.surfaces import jpeg_compressed

from .clips import MAX_SEATS, blank_labels, mark

#: The spotter errs where two real arms meet, so few rounds have only one.
SITUATIONS = {"clean": 0.08, "race": 0.45, "wrong": 0.2, "feint": 0.27}
#: The window needs no more pixels than this.
SIZE_WH = (640, 360)


class GraftedRound(NamedTuple):
    """Bearings are in turns, clockwise from the top. A grab is its start, its end, its token and its bearing."""

    features: np.ndarray
    times: np.ndarray
    places: np.ndarray
    """(ticks, 5, 2, 2): the window's pixel at which each figure is, and at which it stood. NaN if out of view."""
    flipped_at: float
    seats: list[float]
    grabs: list[tuple[float, float, int, float]]


def grafted_round(seed: int, cutouts: Sequence[Path], deck: Deck, rooms: Sequence[Path]) -> GraftedRound:
    """Render a round, and run the shipped frame network on the ticks that the judge would take from it."""
    rng = np.random.default_rng(seed)
    graft = scripted(seed, [cutouts[i] for i in rng.integers(len(cutouts), size=2)], deck, rooms, SIZE_WH, SITUATIONS)
    stage, frames = graft.script.stage, [Frame.from_picture(jpeg_compressed(p, 80), at) for at, p in graft.frames()]

    def pixel(point: np.ndarray) -> complex:
        return complex(*stage.camera.project(point))

    middle = np.mean(list(stage.homes.values()), 0)
    scale, gains = float(stage.camera.scale_at(middle)), white_balance_gains(frames[0])
    centre = pixel(middle) + complex(*rng.normal(0, 15, 2)) * scale
    window, spotter, features = Window(centre, scale * math.exp(rng.normal(0, 0.1)), 1, gains, {}), Spotter(), {}
    for frame in frames:
        spotter.add(frame, window)
        features[spotter.clip[-1].time] = spotter.features[-1]

    poses = np.array([[(prop.at(at), prop.at(0)) for prop in stage.figures.values()] for at in features])
    in_window = [window.fraction(pixel(point)) for point in poses[..., :3, 3].reshape(-1, 3)]
    places = SIDE * as_array(in_window).reshape(len(poses), -1, 2, 2)
    low, high = SIDE * as_array([window.fraction(0), window.fraction(complex(*SIZE_WH))]).clip(0, 1)
    places[((places < low) | (places >= high)).any(-1)] = np.nan
    seats = {name: to_hour(pixel(clock_point(at, 300)) - pixel(np.zeros(3))) / 12 for name, at in stage.seats.items()}
    grabs = [(grab.at, grab.until or math.inf, TOKEN[grab.figure], seats[grab.player]) for grab in graft.grabs]
    stacked = np.concatenate([future.result() for future in features.values()]).astype(np.float16)
    return GraftedRound(stacked, np.array(list(features)), places, graft.flip.at, list(seats.values()), grabs)


def clip(played: GraftedRound, rng: Generator) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The labels and the features of a clip around the round's first grab. The round has at least LENGTH ticks."""

    def tick(time: float) -> float:
        return float(np.interp(time, played.times, range(len(played.times))))

    start = int(np.clip(tick(min(played.grabs)[0]) - rng.uniform(14, 58), 0, len(played.times) - LENGTH))
    span = slice(start, start + LENGTH)
    labels = blank_labels() | {name: np.zeros((LENGTH, 5)) for name in ("held", "knocked")}
    labels["place"][:, :5], labels["seat"] = played.places[span], np.full((LENGTH, 5), np.nan)
    labels["seats"] = np.pad(played.seats, (0, MAX_SEATS - len(played.seats)), constant_values=np.nan)
    for at, until, token, bearing in played.grabs:
        labels["held"][:, token] = held = (at <= played.times[span]) & (played.times[span] < until)
        labels["seat"][held | mark(labels, token, tick(at) - start), token] = bearing
    mark(labels, FLIP, tick(played.flipped_at) - start)
    return labels, played.features[span]
