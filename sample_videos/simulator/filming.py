"""Render a script as an ordinary camera would see it, with motion blur, shake, changing light and noise."""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from referee.media import VideoWriter

from .conditions import Conditions, Habits
from .decks import Deck
from .hand_motion import SmoothNoise, eased
from .meshes import Instance
from .renderer import ALL_SAMPLES, EXPOSURE_SAMPLES, PinholeCamera, Renderer, TimedInstance
from .script import Script
from .situations import Situation
from .stage import Stage
from .tracks import Tracks

#: An object that moves less than this during an exposure is drawn without motion blur.
BLUR_MM = 5.0
#: A hand whose grip is this far outside the picture is also drawn without motion blur.
OUT_OF_SIGHT_MM = 130.0
#: For a shaking camera the picture is rendered this much wider, and then cropped.
SHAKE_MARGIN = 1.14
#: A game of more rounds than this is a whole one, with the shuffle before and the counting after.
WHOLE_ROUNDS = 30


def _scene(script: Script, time: float) -> tuple[list[Instance], list[TimedInstance]]:
    """Return the still instances and the moving ones at this time."""
    stage, eye = script.stage, script.stage.camera.pose[:3, 3]
    times = time + stage.conditions.exposure * np.linspace(-0.375, 0.375, EXPOSURE_SAMPLES)
    still = list(stage.scenery)
    moving: list[TimedInstance] = []

    def add(placed: Callable[[float], list[Instance]], moves: bool, travel: float) -> None:
        if moves or travel:
            moments = list(enumerate(times)) if travel > BLUR_MM else [(ALL_SAMPLES, time)]
            moving.extend((moment, thing) for moment, at in moments for thing in placed(at))
        else:
            still.extend(placed(time))

    for hand in stage.people.all_hands:
        moves = hand.moves(time)
        blurs = moves and stage.camera.sees(grip := hand.pose(times[0]).grip, -OUT_OF_SIGHT_MM)
        add(hand.placed, moves, math.dist(grip, hand.pose(times[-1]).grip) if blurs else 0)
    for body in stage.people.bodies:
        add(body.placed, body.moves(time), 0)
    for prop in [*stage.figures.values(), *script.dealing.cards]:
        first, last = prop.at(times[0]), prop.at(times[-1])
        travel = 0 if first is None or last is None or first is last else float(np.linalg.norm(first - last))
        add(partial(prop.placed, eye=eye), False, travel)
    return sorted(still, key=lambda thing: thing.matrix[2, 3]), moving


def _shaken(wide: np.ndarray, view: np.ndarray, size_wh: tuple[int, int]) -> np.ndarray:
    if (view == view.round()).all() and (view[:, 2] <= 0).all():
        left, top = -view[:, 2].astype(int)
        return wide[top : top + size_wh[1], left : left + size_wh[0]]
    return cv2.warpAffine(wide, view, size_wh, borderMode=cv2.BORDER_REPLICATE)


def _wide_camera(stage: Stage) -> PinholeCamera:
    margin = 1 if stage.conditions.shake == "still" else SHAKE_MARGIN
    width, height = (int(side * margin) for side in stage.conditions.size_wh)
    return replace(stage.camera, size_wh=(width, height))


def pictures(script: Script) -> Iterator[tuple[float, np.ndarray, np.ndarray]]:
    """Yield each frame's time, its BGR picture, and the (2, 3) affine shake from the wide camera's pixels."""
    stage, rng, conditions = script.stage, script.rng, script.stage.conditions
    size, seconds = np.array(conditions.size_wh), script.now - script.start
    camera = _wide_camera(stage)
    renderer, (width, height) = Renderer(camera.size_wh), camera.size_wh
    sway, tremble = SmoothNoise(rng, 3, (0.03, 0.35)), SmoothNoise(rng, 3, (1, 6))
    knock_at, knock = rng.uniform(3, max(seconds, 3)), rng.uniform(-1, 1, 3)
    change_at, change = rng.uniform(3, max(seconds, 3)), rng.uniform(0.5, 0.8)
    noise = rng.normal(0, conditions.noise, (size[1] + 64, size[0] + 64, 1))
    noise = (noise + 32).repeat(3, axis=2).clip(0, 64).astype(np.uint8)
    view: np.ndarray = np.eye(2, 3)
    drawn, shown = None, None
    for index in range(int(seconds * conditions.rate)):
        time = (index + (rng.uniform(0, 0.5) if index and conditions.shake == "held" else 0)) / conditions.rate
        still, moving = _scene(script, script.start + time)
        scene = index if moving else [(thing.mesh, thing.matrix.tobytes()) for thing in still]
        if scene != drawn:
            drawn, shown = scene, None
            wide = renderer.picture(stage.ground, still, moving, camera, stage.light)
            picture = wide = cv2.blur(cv2.cvtColor(wide, cv2.COLOR_BGRA2BGR), (2, 2))
        if conditions.shake != "still":
            since = time - knock_at
            jolt = knock * eased(since / 0.15) * (1 + 0.6 * np.exp(-abs(since) * 5) * np.sin(since * 35))
            x, y, roll = (0.35 * sway(time) + 0.03 * tremble(time) if conditions.shake == "held" else jolt).round(4)
            view = cv2.getRotationMatrix2D((width / 2, height / 2), 2.5 * roll, 1)
            view[:, 2] += (size - (width, height)) // 2 + 0.045 * size * (x, y)
            if shown != (x, y, roll):
                shown, picture = (x, y, roll), _shaken(wide, view, conditions.size_wh)
        light = conditions.brightness * (1 + conditions.flicker * np.sin(time * 63))
        light *= 1 - conditions.light_changes * (1 - change) * eased((time - change_at) / 0.3)
        x, y = rng.integers(0, 64, 2)
        yield time, cv2.addWeighted(picture, light, noise[y : y + size[1], x : x + size[0]], 1, -32), view


def scripted(
    seed: int,
    deck: Deck,
    rounds: int | Sequence[tuple[Situation, str]] = 8,
    hard: bool = False,
    lively: bool = False,
    rooms: Sequence[Path] = (),
    height: int | None = None,
    **conditions: Any,
) -> Script:
    """Script a seed's game without rendering it. `rooms` are photos; other keywords override its `Conditions`."""
    rng = np.random.default_rng(seed)
    chosen = Conditions.random(rng, hard)
    if lively:
        chosen = replace(chosen, lively=True, habits=Habits.random(rng))
    chosen = replace(chosen, **conditions)
    plans: Sequence[tuple[Any, ...]] = [()] * rounds if isinstance(rounds, int) else rounds
    stage = Stage(chosen.at_height(height) if height else chosen, rng, rooms)
    script = Script(stage, deck, whole=len(plans) > WHOLE_ROUNDS)
    for plan in plans:
        script.play_round(*plan)
    script.finish()
    return script


def simulate(
    path: Path,
    seed: int,
    deck: Deck,
    rounds: int | Sequence[tuple[Situation, str]] = 8,
    hard: bool = False,
    crf: int = 24,
    preset: str = "superfast",
    **options: Any,
) -> None:
    """Write a game to an MP4 file, then its tracks (.npz) and its truth (.json). `options` are those of `scripted`."""
    script = scripted(seed, deck, rounds, hard, **options)
    conditions, tracks = script.stage.conditions, Tracks(script, _wide_camera(script.stage))
    with VideoWriter(path, conditions.size_wh, conditions.rate, crf, preset) as writer:
        for time, picture, view in pictures(script):
            writer.write(picture, time)
            tracks.add(time, view)
    np.savez_compressed(path.with_suffix(".npz"), **tracks.arrays())
    write_truth(path, script.truth() | {"seed": seed, "conditions": asdict(conditions)})


def write_truth(video: Path, truth: dict[str, Any]) -> None:
    """Write the ground truth beside a video. The write is atomic, because the file marks the video as finished."""
    unfinished = video.with_suffix(".part")
    unfinished.write_text(json.dumps(truth, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    unfinished.replace(video.with_suffix(".json"))
