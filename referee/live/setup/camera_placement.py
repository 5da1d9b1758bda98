"""A phone at the table: what it is shown while it is being propped, and what follows if it is turned in a game."""

import cmath
import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import combinations

import numpy as np

from referee.live.game.match import Match
from referee.media import Frame
from referee.media.devices.capture import Source
from referee.media.devices.phone.buffer import PhoneTake
from referee.media.devices.phone.camera import REMEDIES, Phone, Trouble
from referee.rules import Event, Figure, View

from .table_check import SURVEY_S, Lobby

#: Two pictures are compared by this many figures, since one may be hidden or mistaken.
FEWEST_FIGURES = 4
#: Their places must correlate this well.
LIKENESS = 0.95
#: Seats still fit a picture that is turned by this much, which is under an hour of the clock.
SLACK_DEGREES = 25
#: A phone is back in its place within this. It is less, so that the game does not stop and start at the edge.
PUT_BACK_DEGREES = 18
TURNED = (
    "The phone was turned or changed, so the seats may no longer fit, and the game is paused. Put it back as it was. "
    "If the players still sit where they did in the picture, press Play on."
)

Layout = Mapping[Figure, complex]


def turn_between(before: Layout, after: Layout, count: int = FEWEST_FIGURES) -> float | None:
    """By how many degrees the picture has turned clockwise, if `count` of the figures agree on it."""

    def fit(figures: Sequence[Figure]) -> complex:
        old, new = (np.array([layout[figure] for figure in figures]) for layout in (before, after))
        old, new = old - old.mean(), new - new.mean()
        return complex(np.vdot(old, new) / (np.linalg.norm(old) * np.linalg.norm(new)))

    shared = [figure for figure in before if figure in after]
    best = max(map(fit, combinations(shared, count)), key=abs, default=0j)
    return math.degrees(cmath.phase(best)) if abs(best) >= LIKENESS else None


def layout_in(lobby: Lobby, frame: Frame) -> Layout:
    width, height = frame.size_wh
    return {figure: complex(x * width, y * height) for figure, (x, y) in lobby.state()["figures"].items()}


def turn_since(events: Sequence[Event], now: Layout) -> float:
    """By how many degrees the picture has turned since a record last saw every figure, or 0 if the seats still fit."""
    for view in (event for event in reversed(events) if isinstance(event, View)):
        with suppress(AttributeError, KeyError, TypeError, ValueError):  # Evidence may be typed.
            stood = {Figure(name): complex(*at) for name, at in view.evidence["figures"].items()}
            if len(stood) == len(Figure):
                degrees = turn_between(stood, now) or 0.0
                return degrees if abs(degrees) > SLACK_DEGREES else 0.0
    return 0.0


class Propping:
    """Seats are places in the picture. So once the phone may have moved, the figures are compared with how they stood.

    A quarter or half turn that the browser made of the picture is undone. Any other turn pauses the game, as does one
    that the figures are not there to measure.
    """

    def __init__(self) -> None:
        self._take: PhoneTake | None = None
        self._lobby, self._looked = Lobby({}), -math.inf
        #: When the seats were last known to fit: the phone's posture, and by how many quarters that was turned back.
        self._fitted: tuple[object, int] | None = None
        #: Where the engine had the figures then, and where it had them last.
        self._stood: Layout = {}
        self._stands: Layout = {}
        self._view: View | None = None
        self._quarters = self._rounds = 0
        self._aiming = self._holding = False

    def feed(self, source: Source, frame: Frame, match: Match | None) -> Frame:
        """The frame as it is to be judged."""
        if not isinstance(source, Phone):
            return frame
        take = source.take
        posture, is_new, self._take = (take and take.posture, frame.size_wh), take is not self._take, take
        if match is None or (self._holding and not match.paused):  # The players vouch for the picture as it is.
            self._fitted, self._stood, self._stands = (posture, 0), {}, {}
            self._quarters, self._holding = 0, False
        if match is None:
            self._aiming = False
            return frame
        if (swivelled := self._has_swivelled(match)) or is_new:
            self._lobby, self._looked, self._aiming = Lobby(match.plan.paints), -math.inf, True
            if self._fitted:
                self._hold(match, self._holding or swivelled or posture != self._fitted[0])
            else:  # It is still being propped.
                self._stood = self._stands = {}
        if (self._aiming or match.paused) and frame.time - self._looked >= SURVEY_S:
            self._looked = frame.time
            self._lobby.feed(frame, source.frame_rate)
            self._compare(frame, match, posture)
        rounds, self._rounds = self._rounds, len(match.book.game.rounds)
        if self._rounds > rounds and not is_new and not match.paused:  # At a flip, every figure is in its place.
            self._fitted, self._stood, self._aiming = (posture, self._quarters), self._stands, False
        return Frame.from_picture(np.rot90(frame.picture(), self._quarters), frame.time) if self._quarters else frame

    def post(self, source: Source, match: Match | None, lobby: Lobby, troubles: dict[str, str]) -> dict[str, str]:
        """Tell a phone what to show, and return the `troubles` with its own in place of a camera's."""
        if not isinstance(source, Phone):
            return troubles
        cause = source.trouble
        own = {f"phone_{cause}": REMEDIES[cause]} if cause and (match or cause is not Trouble.GAP) else {}
        if self._holding and match and match.paused and not source.lost:
            own = {"phone_turned": TURNED}
        seen = (self._lobby if match else lobby).state() if not match or self._aiming or match.paused else None
        source.shown = {"phase": match.phase if match else "setup", "seen": seen, "troubles": list(own)}
        return own | {kind: message for kind, message in troubles.items() if kind != "camera"}

    def _has_swivelled(self, match: Match) -> bool:
        """A phone that lies flat, or whose screen is locked one way up, tells of no turn. The engine's views do."""
        view = match.prompts.view
        if view is None or view is self._view or len(view.evidence["figures"]) < FEWEST_FIGURES:
            return False
        self._view, stands = view, {Figure(name): complex(*at) for name, at in view.evidence["figures"].items()}
        # All must agree: some of them may seem turned after the players have shuffled them.
        count = max(len(stands.keys() & self._stood.keys()), FEWEST_FIGURES)
        if abs(turn_between(self._stood, stands, count) or 0) > SLACK_DEGREES:
            match.interrupt()
            return True
        self._stood, self._stands = self._stood or stands, stands
        return False

    def _compare(self, frame: Frame, match: Match, posture: object) -> None:
        found = layout_in(self._lobby, frame)
        if self._fitted is None or (degrees := turn_between(self._stood, found)) is None:
            return
        quarters = round(degrees / 90)
        askew = abs(degrees - 90 * quarters) > (PUT_BACK_DEGREES if self._holding else SLACK_DEGREES)
        # With no word from the browser, it may be the figures that were turned.
        askew |= posture == self._fitted[0] and quarters % 4 != self._fitted[1]
        if not askew and quarters % 4 != self._quarters:
            self._quarters = quarters % 4
            match.interrupt()
        self._hold(match, askew)

    def _hold(self, match: Match, hold: bool) -> None:
        """A pause that the players made themselves is theirs to end."""
        if hold != self._holding and not (hold and match.paused):
            self._holding = match.paused = hold
