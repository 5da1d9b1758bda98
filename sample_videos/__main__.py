"""python -m sample_videos: render the committed clips again, and copy the one that `referee demo` judges."""

import shutil
from functools import partial
from pathlib import Path

from referee.app.sample import SAMPLE

from .simulator import situations
from .simulator.drawn_deck import drawn_deck
from .simulator.filming import simulate

HERE = Path(__file__).parent
render = partial(simulate, deck=drawn_deck(), crf=27, preset="medium", rate=30, noise=1.0, flicker=0, brightness=1.0)

render(
    HERE / "game.mp4",
    seed=10,
    rounds=[
        (situation, "")
        for situation in (situations.clean, situations.race, situations.wrong, situations.photo, situations.feint)
    ],
    players=3,
    seats=(6, 10, 2),
    tilt_degrees=15,
    size_wh=(1280, 720),
    pattern="wood",
)
shutil.copyfile(HERE / "game.mp4", SAMPLE)
render(
    HERE / "cloth.mp4",
    seed=12,
    rounds=[(situations.late, ""), (situations.knock, ":last"), (situations.stolen, ""), (situations.nobody, "")],
    hard=True,
    players=4,
    tilt_degrees=25,
    size_wh=(960, 540),
    pattern="checks",
    shake="knocked",
)
render(
    HERE / "propped.mp4",
    seed=13,
    rounds=[(situations.clamp, ""), (situations.swap, ":onto"), (situations.tug, ""), (situations.clean, "")],
    hard=True,
    players=2,
    tilt_degrees=52,
    size_wh=(960, 540),
    pattern="plain",
    shake="still",
)
for tracks in HERE.glob("*.npz"):  # The sample clips ship without their tracks.
    tracks.unlink()
