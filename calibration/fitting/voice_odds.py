"""Fit the weights of referee/voice/weighing.py on the tuning voices, and print them beside those in use.

python -m calibration.fitting.voice_odds FOLDER

FOLDER is that of voice_trial. Each fit builds on the one before, so copy its weights in and run this again.
"""

import sys
from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np

from calibration.measuring.voice_games import game
from calibration.measuring.voice_trial import KINDS, heard_in
from referee.rules import Figure, Shout
from referee.voice import weighing
from referee.voice.calling import ALONE_S
from referee.voice.hearing import Heard
from referee.voice.interpreting import sampled
from referee.voice.matching import Hypothesis
from referee.voice.names import fits
from referee.voice.weighing import Signs, Sounds, Traits, ranked_readings, signs, spelt_odds, traits

from .voice_recordings import load

#: So many tables of each kind play each scene.
TABLES = {"plain": 2, "shouted": 3, "10 dB": 3, "two at once": 2, "remarks": 2, "talk": 1}
#: Newton's method settles within so many rounds. The ridge keeps a rare trait's weight finite.
ROUNDS, RIDGE = 15, 0.02

#: (alternatives, traits), and which of the alternatives are true.
Choice = tuple[np.ndarray, np.ndarray]


def true(reading: Hypothesis, shouts: Sequence[Shout]) -> bool:
    """A dead heat may be read in either order."""
    read = [(match.player, match.figure) for match in reading.matches]
    said = [(shout.player, shout.figure) for shout in shouts]
    return read == said or (shouts[-1].at - shouts[0].at < ALONE_S and read == said[::-1])


def fitted(choices: Sequence[Choice]) -> list[float]:
    """The weights that make the true alternatives likeliest (a conditional logit), to two figures."""
    weights = np.zeros(choices[0][0].shape[1])
    for _ in range(ROUNDS):
        slope, curve = -RIDGE * weights, RIDGE * np.eye(len(weights))
        for values, right in choices:
            shares = np.exp(values @ weights - np.logaddexp.reduce(values @ weights))
            centred = values - shares @ values
            slope += np.average(centred[right], axis=0, weights=shares[right])
            curve += (centred.T * shares) @ centred
        weights += np.linalg.solve(curve, slope)
    return [float(f"{weight:.2g}") for weight in weights]


def compare(used: Traits | Signs | Sounds, choices: Sequence[Choice]) -> None:
    for label, weights in ("fitted", type(used)(*fitted(choices))), ("in use", used):
        odds = ((values @ np.array(weights), right) for values, right in choices)
        loss = np.mean([np.logaddexp.reduce(own) - np.logaddexp.reduce(own[right]) for own, right in odds])
        print(f"{label}: {weights}, log loss {loss:.3f} on {len(choices)} sounds")


def main(folder: Path) -> None:
    sounds = load(folder, "tuning")
    choices: dict[Traits | Signs | Sounds, list[Choice]] = {
        weighing.SOUNDS: [],
        weighing.TRAITS: [],
        weighing.SIGNS: [],
    }
    for kind, scene in product(KINDS["tuning"], TABLES):
        for number in range(TABLES[scene]):
            made = game(folder, "tuning", kind, scene, number, sounds)
            bursts = heard_in(made, folder / "heard" / f"tuning {kind} {scene} {number}.pickle")
            spellings = [*made.spellings, *sampled(made.voices)[0]]
            for heard in (one for one in bursts if isinstance(one, Heard)):
                until = heard.time + heard.end * weighing.STEP_S
                shouts = [e for e in made.truth if isinstance(e, Shout) and heard.time - 0.1 < e.at < until]
                fit = fits(heard.speech.first, made.spellings)
                found = weighing.first_sounds(fit, heard)
                each = fit.odds + found @ weighing.SOUNDS
                best = [int(np.where(fit.figures == index, each, -np.inf).argmax()) for index in range(len(Figure))]
                values = np.pad(found[best], ((0, 1), (0, 0)))
                right = [figure in (s.figure for s in shouts if s.at < shouts[0].at + ALONE_S) for figure in Figure]
                choices[weighing.SOUNDS].append((values, np.array([*right, not shouts])))
                if not heard.readings:
                    continue
                spelt = spelt_odds(heard, spellings)
                own = signs(ranked_readings(heard, spelt)[0][0], heard.power, spelt)
                choices[weighing.SIGNS].append((np.array([own, [0] * len(own)]), np.array([bool(shouts), not shouts])))
                if shouts and any(right := [true(reading, shouts) for reading in heard.readings]):
                    rivals = np.array([traits(reading, heard, spelt) for reading in heard.readings])
                    choices[weighing.TRAITS].append((rivals, np.array(right)))
    for used, made_by in choices.items():
        compare(used, made_by)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
