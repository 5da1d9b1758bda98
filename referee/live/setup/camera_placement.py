"""Guards the seats of a live game against a phone that is turned, and a camera that has moved during a break."""

import math
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from referee.live.game.match import Match
from referee.media import Frame
from referee.media.devices.capture import Source
from referee.media.devices.phone import REMEDIES, Phone, PhoneProblem, TakeDecoder
from referee.rules import Event, Figure, View
from referee.vision.decide.rotation import MAX_TURN_DEGREES, MIN_FIGURES, Layout, turn_between

from .table_check import SEARCH_S, TableCheck

#: A phone counts as put back within this. It is less than MAX_TURN_DEGREES, for hysteresis.
RESUME_DEGREES = 18
TURNED = (
    "The phone was turned or changed, so the seats may no longer fit, and the game is paused. Put it back as it was. "
    "If the players still sit where they did in the picture, press Play on."
)


def layout_in(table_check: TableCheck, frame: Frame) -> Layout:
    width, height = frame.size_wh
    return {figure: complex(x * width, y * height) for figure, (x, y) in table_check.state()["figures"].items()}


def turn_since(events: Sequence[Event], now: Layout) -> float:
    """By how many degrees the picture has turned since a record last saw every figure, or 0 if the seats still fit."""
    for view in (event for event in reversed(events) if isinstance(event, View)):
        with suppress(AttributeError, KeyError, TypeError, ValueError):  # Evidence may be typed.
            layout = {Figure(name): complex(*at) for name, at in view.evidence["figures"].items()}
            if len(layout) == len(Figure):
                degrees = turn_between(layout, now) or 0.0
                return degrees if abs(degrees) > MAX_TURN_DEGREES else 0.0
    return 0.0


class RotationGuard:
    """Compares the figures' layout with the last trusted one whenever a phone may have moved.

    A quarter or half turn by the browser is undone. Any other rotation pauses the game, as does one that cannot be
    measured.
    """

    def __init__(self) -> None:
        self._take: TakeDecoder | None = None
        self._table_check, self._looked = TableCheck({}), -math.inf
        #: When the seats last fitted: the phone's pose, and the quarter turns that were undone.
        self._fitted: tuple[object, int] | None = None
        #: The layout at that time, and the latest layout.
        self._reference: Layout = {}
        self._layout: Layout = {}
        self._view: View | None = None
        self._quarters = self._rounds = 0
        self._measuring = self._holding = False

    def feed(self, source: Source, frame: Frame, match: Match | None) -> Frame:
        """Return the frame, turned back if the browser has turned it."""
        if not isinstance(source, Phone):
            return frame
        take = source.take
        pose, is_new, self._take = (take and take.pose, frame.size_wh), take is not self._take, take
        if match is None or (self._holding and not match.paused):  # The players have accepted the picture as it is.
            self._fitted, self._reference, self._layout = (pose, 0), {}, {}
            self._quarters, self._holding = 0, False
        if match is None:
            self._measuring = False
            return frame
        if (rotated := self._has_rotated(match)) or is_new:
            self._table_check, self._looked, self._measuring = TableCheck(match.plan.paints), -math.inf, True
            if self._fitted:
                self._hold(match, self._holding or rotated or pose != self._fitted[0])
            else:  # It is still being propped.
                self._reference = self._layout = {}
        if (self._measuring or match.paused) and frame.time - self._looked >= SEARCH_S:
            self._looked = frame.time
            self._table_check.feed(frame, source.frame_rate)
            self._compare(frame, match, pose)
        rounds, self._rounds = self._rounds, len(match.scorebook.game.rounds)
        if self._rounds > rounds and not is_new and not match.paused:  # At a flip, every figure is in its place.
            self._fitted, self._reference, self._measuring = (pose, self._quarters), self._layout, False
        return Frame.from_picture(np.rot90(frame.picture(), self._quarters), frame.time) if self._quarters else frame

    def post(
        self, source: Source, match: Match | None, table_check: TableCheck, problems: dict[str, str]
    ) -> dict[str, str]:
        """Set what a phone shows, and return `problems` with the phone's own in place of the camera's."""
        if not isinstance(source, Phone):
            return problems
        cause = source.problem
        own = {f"phone_{cause}": REMEDIES[cause]} if cause and (match or cause is not PhoneProblem.GAP) else {}
        if self._holding and match and match.paused and not source.lost:
            own = {"phone_turned": TURNED}
        check = self._table_check if match else table_check
        seen = check.state() if not match or self._measuring or match.paused else None
        source.display = {"phase": match.phase if match else "setup", "seen": seen, "problems": list(own)}
        return own | {kind: message for kind, message in problems.items() if kind != "camera"}

    def _has_rotated(self, match: Match) -> bool:
        """Whether the engine's views show a rotation. A phone that lies flat or is locked does not report one."""
        view = match.prompts.view
        if view is None or view is self._view or len(view.evidence["figures"]) < MIN_FIGURES:
            return False
        self._view, layout = view, {Figure(name): complex(*at) for name, at in view.evidence["figures"].items()}
        # All must agree: some of them may seem turned after the players have shuffled them.
        count = max(len(layout.keys() & self._reference.keys()), MIN_FIGURES)
        if abs(turn_between(self._reference, layout, count) or 0) > MAX_TURN_DEGREES:
            match.interrupt()
            return True
        self._reference, self._layout = self._reference or layout, layout
        return False

    def _compare(self, frame: Frame, match: Match, pose: object) -> None:
        found = layout_in(self._table_check, frame)
        if self._fitted is None or (degrees := turn_between(self._reference, found)) is None:
            return
        quarters = round(degrees / 90)
        askew = abs(degrees - 90 * quarters) > (RESUME_DEGREES if self._holding else MAX_TURN_DEGREES)
        # If the browser reported no turn, the players may have turned the figures instead.
        askew |= pose == self._fitted[0] and quarters % 4 != self._fitted[1]
        if not askew and quarters % 4 != self._quarters:
            self._quarters = quarters % 4
            match.interrupt()
        self._hold(match, askew)

    def _hold(self, match: Match, hold: bool) -> None:
        """Pause or resume the game. A pause that the players made is left alone."""
        if hold != self._holding and not (hold and match.paused):
            self._holding = match.paused = hold
