"""Films a script with an ordinary camera: motion blur, shake, changing light and noise."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from referee.media import VideoWriter

from .decks import Deck
from .meshes import Placed
from .motion import Drift, eased
from .renderer import ALWAYS, MOMENTS, Moment, Renderer
from .script import Script
from .situations import Situation
from .stage import Conditions, Stage

#: A thing that moves less during an exposure is drawn once.
BLUR_MM = 5.0
#: A shaking camera is rendered this much wider, so that its picture never runs out.
SHAKE_MARGIN = 1.14


def _scene(script: Script, time: float) -> tuple[list[Placed], list[Moment]]:
    """What is still, and what moves."""
    stage, eye = script.stage, script.stage.camera.pose[:3, 3]
    times = time + stage.conditions.exposure * np.linspace(-0.375, 0.375, MOMENTS)
    still = list(stage.scenery)
    moving: list[Moment] = []

    def add(placed: Callable[[float], list[Placed]], moves: bool, travel: float) -> None:
        if moves or travel:
            moments = list(enumerate(times)) if travel > BLUR_MM else [(ALWAYS, time)]
            moving.extend((moment, thing) for moment, at in moments for thing in placed(at))
        else:
            still.extend(placed(time))

    for hand in (hand for hands in stage.hands.values() for hand in hands):
        moves = hand.moves(time)
        add(hand.placed, moves, moves * float(np.linalg.norm(hand.pose(times[0]).grip - hand.pose(times[-1]).grip)))
    for prop in [*stage.figures.values(), *script.cards]:
        first, last = prop.at(times[0]), prop.at(times[-1])
        add(
            partial(prop.placed, eye=eye),
            False,
            0 if first is None or last is None else float(np.linalg.norm(first - last)),
        )
    return sorted(still, key=lambda thing: thing.matrix[2, 3]), moving


def pictures(script: Script) -> Iterator[tuple[float, np.ndarray]]:
    """Each frame's time and BGR picture."""
    stage, rng, conditions = script.stage, script.rng, script.stage.conditions
    size, seconds = np.array(conditions.size_wh), script.now - script.start
    width, height = (size * (1 if conditions.shake == "still" else SHAKE_MARGIN)).astype(int).tolist()
    camera, renderer = replace(stage.camera, size_wh=(width, height)), Renderer((width, height))
    sway, tremble = Drift(rng, 3, (0.03, 0.35)), Drift(rng, 3, (1, 6))
    knock_at, knock, change_at, change = (
        rng.uniform(3, max(seconds, 3)),
        rng.uniform(-1, 1, 3),
        rng.uniform(3, max(seconds, 3)),
        rng.uniform(0.5, 0.8),
    )
    grain = rng.normal(0, conditions.noise, (size[1] + 64, size[0] + 64, 1))
    grain = (grain + 32).repeat(3, axis=2).clip(0, 64).astype(np.uint8)
    for index in range(int(seconds * conditions.rate)):
        time = (index + (rng.uniform(0, 0.5) if index and conditions.shake == "held" else 0)) / conditions.rate
        picture = renderer.picture(stage.table, *_scene(script, script.start + time), camera, stage.light)
        picture = cv2.blur(cv2.cvtColor(picture, cv2.COLOR_BGRA2BGR), (2, 2))
        if conditions.shake != "still":
            since = time - knock_at
            jolt = knock * eased(since / 0.15) * (1 + 0.6 * np.exp(-abs(since) * 5) * np.sin(since * 35))
            x, y, roll = 0.35 * sway(time) + 0.03 * tremble(time) if conditions.shake == "held" else jolt
            view = cv2.getRotationMatrix2D((width / 2, height / 2), 2.5 * roll, 1)
            view[:, 2] += (size - (width, height)) / 2 + 0.045 * size * (x, y)
            picture = cv2.warpAffine(picture, view, conditions.size_wh, borderMode=cv2.BORDER_REPLICATE)
        light = conditions.brightness * (1 + conditions.flicker * np.sin(time * 63))
        light *= 1 - conditions.light_changes * (1 - change) * eased((time - change_at) / 0.3)
        x, y = rng.integers(0, 64, 2)
        yield time, cv2.addWeighted(picture, light, grain[y : y + size[1], x : x + size[0]], 1, -32)


def simulate(
    path: Path,
    seed: int,
    deck: Deck,
    rounds: int | Sequence[tuple[Situation, str]] = 8,
    hard: bool = False,
    crf: int = 24,
    preset: str = "superfast",
    **conditions: object,
) -> None:
    """Write a game to an MP4 file, and its truth beside it. Keyword arguments override the seed's `Conditions`."""
    rng = np.random.default_rng(seed)
    stage = Stage(replace(Conditions.random(rng, hard), **conditions), rng)  # type: ignore[arg-type]
    script = Script(stage, deck)
    for plan in [()] * rounds if isinstance(rounds, int) else rounds:
        script.play_round(*plan)
    script.now += 0.5
    with VideoWriter(path, stage.conditions.size_wh, stage.conditions.rate, crf, preset) as writer:
        for time, picture in pictures(script):
            writer.write(picture, time)
    truth = script.truth() | {"seed": seed, "conditions": asdict(stage.conditions)}
    path.with_suffix(".json").write_text(json.dumps(truth, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
