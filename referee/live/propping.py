"""A phone at the table: what it is shown while it is being propped, and what follows if it is turned in a game."""

import cmath
import math
from collections import deque
from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from referee.media import Frame
from referee.media.devices.capture import Source
from referee.media.devices.phone import REMEDIES, Phone
from referee.media.devices.takes import Take
from referee.rules import Figure
from referee.vision.detect.detector import SPANS_MM
from referee.vision.detect.survey import survey

from .lobby import SURVEY_S, Lobby
from .match import Match

#: Two pictures are compared by this many figures, whose places must correlate this well.
FEWEST_FIGURES, LIKENESS = 4, 0.95
#: Seats still fit a picture that is turned by this much, which is under an hour of the clock.
SLACK_DEGREES = 25
#: A hand may hide figures in a frame, so there are this many to go back to.
KEPT_FRAMES = 3
TURNED = (
    "The phone was turned or changed, so the seats may no longer fit, and the game is paused. Put it back as it was. "
    "If the players still sit where they did in the picture, press Play on."
)

Layout = Mapping[Figure, complex]


def turn_between(before: Layout, after: Layout) -> float | None:
    """By how many degrees the picture has turned clockwise, if the figures show it. One may be out of its place."""

    def fit(figures: Sequence[Figure]) -> complex:
        old, new = (np.array([layout[figure] for figure in figures]) for layout in (before, after))
        old, new = old - old.mean(), new - new.mean()
        return complex(np.vdot(old, new) / (np.linalg.norm(old) * np.linalg.norm(new)))

    shared = [figure for figure in before if figure in after]
    best = max(map(fit, combinations(shared, FEWEST_FIGURES)), key=abs, default=0j)
    return math.degrees(cmath.phase(best)) if abs(best) >= LIKENESS else None


class Propping:
    """Seats are places in the picture. So after a break in the pictures, the figures are compared with how they stood.

    A quarter or half turn is undone. Any other pauses the game, as does one that they are not there to show.
    """

    def __init__(self) -> None:
        self._take: Take | None = None
        self._lobby, self._looked = Lobby({}), -math.inf
        #: Frames that the seats are known to fit, as they were judged, and the phone's posture in the last of them.
        self._trusted: deque[Frame] = deque(maxlen=KEPT_FRAMES)
        self._posture: object = None
        #: How the figures stood in those, while the present take has yet to be compared with them.
        self._before: Layout | None = None
        self._quarters = self._rounds = 0
        self._aiming = self._holding = False

    def feed(self, source: Source, frame: Frame, match: Match | None) -> Frame:
        """The frame as it is to be judged."""
        if not isinstance(source, Phone):
            return frame
        take = source.take
        posture, is_new, self._take = (take and take.posture, frame.size_wh), take is not self._take, take
        if match is None:
            self._trusted, self._posture = deque([frame], KEPT_FRAMES), posture
            self._before, self._quarters, self._rounds, self._aiming, self._holding = None, 0, 0, True, False
            return frame
        if is_new:
            self._lobby, self._looked, self._aiming = Lobby(match.plan.paints), -math.inf, True
            if self._trusted:
                layouts = (self._layout(trusted, match) for trusted in reversed(self._trusted))
                self._before = next((layout for layout in layouts if len(layout) >= FEWEST_FIGURES), {})
                self._hold(match, posture != self._posture)
        if self._holding and not match.paused:  # The players vouch for the picture as it is.
            self._before, self._quarters, self._holding = None, 0, False
        if (self._aiming or match.paused) and frame.time - self._looked >= SURVEY_S:
            self._looked = frame.time
            self._lobby.feed(frame, source.frame_rate)
            self._compare(frame, match)
        if self._quarters:
            frame = Frame.from_picture(np.rot90(frame.picture(), self._quarters), frame.time)
        rounds, self._rounds = self._rounds, len(match.book.game.rounds)
        if self._rounds > rounds and not is_new and not match.paused:  # At a flip, every figure is in its place.
            self._trusted.append(frame)
            self._posture, self._before, self._aiming = posture, None, False
        return frame

    def post(self, source: Source, match: Match | None, lobby: Lobby, troubles: dict[str, str]) -> dict[str, str]:
        """Tell a phone what to show, and return the `troubles` with its own in place of a camera's."""
        if not isinstance(source, Phone):
            return troubles
        own = {f"phone_{cause}": REMEDIES[cause]} if (cause := source.trouble) else {}
        if self._holding and match and match.paused and not source.lost:
            own = {"phone_turned": TURNED}
        seen = (self._lobby if match else lobby).state() if not match or self._aiming or match.paused else None
        source.shown = {"phase": match.phase if match else "setup", "seen": seen, "troubles": list(own)}
        return own | {kind: message for kind, message in troubles.items() if kind != "camera"}

    def _compare(self, frame: Frame, match: Match) -> None:
        if not self._before:
            return
        width, height = frame.size_wh
        after = {figure: complex(x * width, y * height) for figure, (x, y) in self._lobby.state()["figures"].items()}
        if (degrees := turn_between(self._before, after)) is not None:
            quarters = round(degrees / 90)
            askew = abs(degrees - 90 * quarters) > SLACK_DEGREES
            if not askew and quarters % 4 != self._quarters:
                self._quarters = quarters % 4
                match.interrupt()
            self._hold(match, askew)

    def _hold(self, match: Match, hold: bool) -> None:
        """A pause that the players made themselves is theirs to end."""
        if hold != self._holding and not (hold and match.paused):
            self._holding = match.paused = hold

    @staticmethod
    def _layout(frame: Frame, match: Match) -> Layout:
        return {figure: thing.at for figure, thing in survey(frame, match.plan.paints, SPANS_MM).figures.items()}
