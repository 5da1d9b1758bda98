"""Cut clips from games, each with its own random camera, light, table and sensor, and with its labels."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from referee.vision.spot.outputs import IGNORED_TICKS, LENGTH, NEAR_TICKS, PX_PER_MM, RATE, SIDE
from sample_videos.simulator.meshes import clock_point
from sample_videos.simulator.renderer import Light

from .games import OTHER, Game
from .textures import TextureIndex

#: The shadow map's side, in pixels and on the table.
SHADE_PX, SHADE_MM = 160, 960
MAX_SEATS, MAX_SLOTS = 8, 200
#: What a batch holds for the renderer. The rest are labels.
SCENE = ("instances", "meshes", "vertices", "faces", "shots", "softness")
#: The fields of `Shot` in raster.c, in its order, with the number of floats in each.
_FIELDS = (
    {"camera": 16, "from_sun": 16, "to_table": 9, "eye": 3, "sun": 3, "ambient": 1, "fill": 1, "shadow": 1, "slope": 2}
    | {"half_table": 2, "to_cloth": 6, "cloth": 1, "room": 1, "cloth_colours": 12}
    | {"colours": 9, "gamma": 1, "haze": 1, "blur": 1, "noise": 1, "seed": 1, "filmed": 4}
)
SHOT = np.dtype([(name, np.float32, (size,)) for name, size in _FIELDS.items()])


def _smooth_noise(rng: Generator, columns: int, hertz: tuple[float, float]) -> np.ndarray:
    rates, phases = rng.uniform(*hertz, (3, columns)) * 2 * np.pi / RATE, rng.uniform(0, 7, (3, columns))
    return np.sin(np.arange(LENGTH)[:, None, None] * rates + phases).sum(1) * 0.8


def _step(rng: Generator, frames: float) -> np.ndarray:
    return np.clip((np.arange(LENGTH) - rng.uniform(0, LENGTH)) / frames, 0, 1)


def _views(game: Game, middle: np.ndarray, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """(LENGTH, 3, 4) from the world to the window's homogeneous pixels, and the box that the camera films."""
    camera = replace(game.stage.camera, size_wh=(0, 0))
    focal = camera.px_per_mm * camera.distance
    to_picture = np.diag([focal, -focal, -1]) @ np.linalg.inv(camera.pose)[:3]
    zoom = PX_PER_MM / camera.scale_at(middle) * np.exp(np.clip(rng.normal(0, 0.13), -0.3, 0.3))
    shake = np.zeros((LENGTH, 3))
    if (chance := rng.random()) < 0.2:
        shake = rng.uniform(1, 5) * (_smooth_noise(rng, 3, (0.03, 0.4)) + 0.1 * _smooth_noise(rng, 3, (1, 6)))
    elif chance < 0.26:
        shake = _step(rng, 2)[:, None] * rng.uniform(-14, 14, 3)
    turned = rng.random() < 0.15
    spin = zoom * np.exp(1j * ((rng.uniform(0, 7) if turned else rng.normal(0, 0.05)) + shake[:, 2] * 0.003))
    mirror = rng.choice([-1, 1])
    linear = np.array([[spin.real * mirror, -spin.imag], [spin.imag * mirror, spin.real]]).transpose(2, 0, 1)
    offset = SIDE / 2 + rng.normal(0, 8, 2) + shake[:, :2] - linear @ camera.project(middle)
    to_window = np.concatenate([np.dstack([linear, offset]), np.tile([[[0, 0, 1.0]]], (LENGTH, 1, 1))], 1)
    half = np.array(game.stage.camera.size_wh) / 2 * zoom * rng.uniform(0.95, 1.3)
    box = np.r_[offset[0] - half, offset[0] + half] if not turned else np.array([0, 0, SIDE, SIDE])
    return to_window @ to_picture, box


def _shots(game: Game, views: np.ndarray, box: np.ndarray, index: TextureIndex, rng: Generator) -> np.ndarray:
    shots, light = np.zeros(LENGTH, SHOT), Light.random(rng)
    shots["camera"] = np.concatenate([views, np.tile([[[0, 0, 0, 1.0]]], (LENGTH, 1, 1))], 1).reshape(LENGTH, 16)
    (x, y, z), k = light.sun, SHADE_PX / SHADE_MM
    shots["from_sun"] = [k, 0, -k * x / z, SHADE_PX / 2, 0, k, -k * y / z, SHADE_PX / 2, 0, 0, 0, 1, 0, 0, 1, 1000]
    shots["to_table"] = np.linalg.inv(views[:, :, [0, 1, 3]]).reshape(LENGTH, 9)
    shots["eye"], shots["sun"], shots["ambient"] = game.stage.camera.pose[:3, 3], light.sun, light.ambient
    shots["fill"], shots["shadow"], shots["slope"] = rng.random() ** 2, rng.uniform(0.02, 0.6), rng.normal(0, 5e-4, 2)
    shots["half_table"] = rng.uniform(300, 600, 2) if rng.random() < 0.8 else 3000
    weave = np.exp(1j * rng.choice([0, np.pi / 2, rng.uniform(0, 7)])) / rng.uniform(330, 900)
    shots["to_cloth"] = [weave.real, -weave.imag, rng.random(), weave.imag, weave.real, rng.random()]
    real = rng.random() < 0.3
    shots["cloth"], shots["room"] = (
        rng.choice(index.kinds["photo" if real else "cloth"]),
        rng.choice(index.kinds["photo"]),
    )
    contrast = rng.uniform(0.15, 1) if real or rng.random() < 0.3 else 1
    ground = (1 - contrast) * rng.uniform(0.1, 1) * rng.uniform(0.75, 1, 3)
    shots["cloth_colours"] = np.c_[np.diag(contrast * rng.uniform(0.88, 1.1, 3)), ground].ravel()

    saturation, warmth = np.exp(rng.normal(0, 0.22)), rng.normal(0.02, 0.08)
    tint = np.exp(rng.normal(0, 0.025, 3) + warmth * np.array([-1.2, 0, 0.8]) + rng.uniform(-0.45, 0.25))
    level = 1 + rng.uniform(0.02, 0.08) * (rng.random() < 0.2) * np.sin(np.arange(LENGTH) * rng.uniform(1, 3))
    level *= 1 + rng.uniform(-0.45, 0.4) * (rng.random() < 0.08) * _step(rng, rng.uniform(1, 6))
    level *= np.exp(0.08 * rng.random() ** 2 * _smooth_noise(rng, 1, (0.1, 0.8))[:, 0])
    shots["colours"] = level[:, None] * (tint[:, None] * (saturation * np.eye(3) + (1 - saturation) / 3)).ravel()
    shots["gamma"], shots["haze"] = np.exp(rng.normal(0, 0.17)), rng.uniform(-0.08, 0.1)
    shots["blur"], shots["noise"] = rng.uniform(-0.6, 1), 0.002 + 0.028 * rng.random() ** 3
    # An encoder repeats a still picture's noise, and renews it at a key frame.
    shots["seed"][:, 0] = rng.integers(2**20) + 8 * (np.arange(LENGTH) // rng.choice([1, 1, 1, 4, 30]))
    shots["filmed"] = box
    return shots


def _pixels(views: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(LENGTH, n, 2) for (LENGTH, n, 3) or (n, 3) points."""
    seen = points @ views[:, :, :3].transpose(0, 2, 1) + views[:, None, :, 3]
    return seen[..., :2] / np.maximum(seen[..., 2:], 1)


def blank_labels() -> dict[str, np.ndarray]:
    """The labels of a clip with no event, in which no token's place is known."""
    labels = {name: np.zeros((LENGTH, 6)) for name in ("near", "when", "tug", "tidying")}
    return labels | {"loss_mask": np.ones((LENGTH, 6)), "place": np.full((LENGTH, 6, 2, 2), np.nan)}


def mark(labels: dict[str, np.ndarray], token: int, at: float) -> np.ndarray:
    """Label an event at a frame, which may lie before the clip. Return the mask of the frames near it."""
    gaps = abs(np.arange(LENGTH) - at)
    if at > LENGTH - 1:
        return gaps < 0
    labels["loss_mask"][(gaps <= IGNORED_TICKS) & (labels["near"][:, token] == 0), token] = 0
    if at < 0:
        return gaps < 0
    labels["near"][gaps <= NEAR_TICKS, token] = labels["loss_mask"][gaps <= NEAR_TICKS, token] = 1
    labels["when"][:, token] += np.maximum(1 - gaps, 0)
    return gaps <= NEAR_TICKS


def clip(game: Game, index: TextureIndex, rng: Generator) -> dict[str, np.ndarray]:
    """Tokens are the five figures and then the flipped card. Bearings are in turns, clockwise from the top."""
    start, last = rng.uniform(0, len(game.shown) - LENGTH), len(game.shown) - LENGTH
    if rng.random() < 0.7:
        start = game.grips[rng.integers(len(game.grips))][0] - rng.uniform(14, LENGTH)
    start = int(np.clip(start, 0, last))
    frames = np.arange(start, start + LENGTH)
    used = np.flatnonzero((game.shown[frames] >= 0).any(0))
    now, before, after = (
        game.matrices[at.clip(0, len(game.shown) - 1)][:, used] for at in (frames, frames - 1, frames + 1)
    )
    come, go = (np.linalg.norm((one - now)[..., 3::4], axis=-1, keepdims=True) for one in (before, after))
    there = (before.any(-1) & after.any(-1))[..., None]
    exposure = RATE / np.exp(rng.uniform(np.log(28), np.log(250)))
    # A jump on only one side of a frame is a cut, and gets no motion blur.
    smooth = np.minimum(1, 5 * np.minimum(come, go) / (np.maximum(come, go) + 1e-3))
    sweep = (after - before) / 2 * exposure * there * smooth

    places, holders = game.matrices[:, :5, 3::4], game.holders
    moving = np.linalg.norm(np.diff(places, axis=0, prepend=places[:1]), axis=-1) > 0.5
    resting_pose = (holders < 0) & ~moving
    rested = np.maximum.accumulate(np.where(resting_pose, np.arange(len(places))[:, None], 0))
    origins = np.take_along_axis(places, rested[..., None], 0)[frames]
    middle = np.mean(list(game.stage.homes.values()), 0)
    views, box = _views(game, middle, rng)

    def bearings(hours: np.ndarray) -> np.ndarray:
        ends = np.array([[(0, 0, 0), clock_point(hour, 300)] for hour in hours]).reshape(-1, 3)
        x, y = np.diff(_pixels(views[:1], ends)[0].reshape(-1, 2, 2), axis=1)[:, 0].T
        return np.arctan2(x, -y) / (2 * np.pi) % 1

    of_hands = np.append(bearings(game.hours), np.nan)
    labels = blank_labels()
    labels["place"][:, :5] = np.stack([_pixels(views, places[frames]), _pixels(views, origins)], 2)
    labels["held"], labels["knocked"] = holders[frames] >= 0, moving[frames] & (holders[frames] < 0)
    labels["seat"] = of_hands[holders[frames]]
    for at, figure, hour, tidying, tug in game.grips:
        near = mark(labels, figure, at - start)
        if near.any():
            labels["seat"][near, figure] = bearings(np.array([hour]))[0]
            labels["tidying"][near, figure], labels["tug"][near, figure] = tidying, tug
    low, high = np.maximum(box[:2], 0), np.minimum(box[2:], SIDE)
    for at, place in game.flips:
        pixels = _pixels(views, place[None])
        if (pixels[0] > low + 4).all() and (pixels[0] < high - 4).all():
            near = mark(labels, 5, at - start)
            labels["place"][near, 5] = pixels[near]
        else:
            labels["loss_mask"][abs(np.arange(LENGTH) - at + start) <= IGNORED_TICKS, 5] = 0
    labels["place"][((labels["place"] < low) | (labels["place"] >= high)).any(-1)] = np.nan
    seats = bearings(np.array(list(game.stage.seats.values())))
    labels["seats"] = np.pad(seats, (0, MAX_SEATS - len(seats)), constant_values=np.nan)
    hands = game.hands[used]
    holding = (holders[frames][:, :, None] == hands).any(1) & (hands >= 0)
    slots = np.stack(np.broadcast_arrays(game.kinds[used], of_hands[hands], holding), -1)
    return labels | {
        "instances": np.concatenate([now, sweep, game.shown[frames][:, used, None]], -1),
        "slots": np.concatenate([np.tile([[[OTHER, np.nan, 0]]], (LENGTH, 1, 1)), slots], 1),
        "shots": _shots(game, views, box, index, rng).view(np.float32).reshape(LENGTH, -1),
        "softness": np.full(LENGTH, rng.random() ** 0.5),
    }


def batch(games: list[Game], index: TextureIndex, rng: Generator) -> dict[str, np.ndarray]:
    """One clip of each game, with the meshes that they use."""
    clips = [clip(game, index, rng) for game in games]
    most = max(one["instances"].shape[1] for one in clips)
    meshes: list[tuple[float, ...]] = []
    pools: tuple[list[np.ndarray], list[np.ndarray]] = [], []
    starts: dict[int, int] = {}
    for game, one in zip(games, clips, strict=True):
        numbers = one["instances"][..., -1].astype(int)
        renumbered = np.full(len(game.meshes) + 1, -1)
        for number in np.unique(numbers[numbers >= 0]).tolist():
            arrays, settings = game.meshes[number][:2], game.meshes[number][2]
            for pool, array in zip(pools, arrays, strict=True):
                if id(array) not in starts:
                    starts[id(array)] = starts[id(pool[-1])] + len(pool[-1]) if pool else 0
                    pool.append(array)
            renumbered[number] = len(meshes)
            meshes.append((*(starts[id(array)] for array in arrays), len(arrays[1]), *settings))
        one["instances"][..., -1] = renumbered[numbers]
        padding = (0, 0), (0, most - numbers.shape[1]), (0, 0)
        one["instances"] = np.pad(one["instances"], padding, constant_values=-1)
        one["slots"] = np.pad(one["slots"], ((0, 0), (0, MAX_SLOTS - numbers.shape[1]), (0, 0)))
    stacked = {name: np.stack([one[name] for one in clips]).astype(np.float32) for name in clips[0]}
    return stacked | {
        "meshes": np.array(meshes, np.float32),
        "vertices": np.concatenate(pools[0]),
        "faces": np.concatenate(pools[1]),
    }
