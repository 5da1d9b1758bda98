"""Where the cards are kept on this table: the pile, the spots where they are flipped, and the stacks of won ones."""

import math
from collections import deque

from .detect.finder import BACK, CLEAR, FACE, FAINT, HAND, Detection, Observation
from .lying import STILL_MM
from .scene import Scene

#: Cards are flipped within this of the pile, of the middle of the figures, or of where a recent one was flipped.
BY_PILE_MM, AMONG_FIGURES_MM, SAME_SPOT_MM = 175, 130, 55
#: With no pile in view, or in a raised hand, a flipped card is within this of the middle of the figures.
NO_PILE_MM = 260
#: Before a flip, a hand comes this near the pile, and its grip usually this near.
AT_PILE_MM, ON_PILE_MM = 130, 85
#: Between looks further apart than this, a card may have been drawn unseen.
UNWATCHED_S = 1.5
#: The cards of one stack lie within this of each other. Each player has one, and may move it.
SAME_STACK_MM, STACKS = 40, 16


class Layout:
    """`touched` is when a hand was last at the pile. With no pile in view, that is always now.

    `draws` are the last times at which a hand was right on it.
    """

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self.pile: Detection | None = None
        self.touched = -math.inf
        self.draws: deque[float] = deque(maxlen=30)
        self.spots: deque[complex] = deque(maxlen=3)
        self._stacks: deque[complex] = deque(maxlen=STACKS)

    def update(self, sighting: Observation) -> None:
        backs = [back for back in sighting.of(BACK, CLEAR) if back.held < CLEAR]
        earlier = list(self._scene.sightings)[-2:-1]
        if not (self.pile and any(abs(back.at - self.pile.at) < STILL_MM / 2 for back in backs)):
            still = [back for back in backs if all(look.near(BACK, back.at, STILL_MM / 2) for look in earlier)]
            self.pile = min(still, key=lambda back: abs(back.at - (self.spots or [0])[-1]), default=self.pile)
        unwatched = any(sighting.time - look.time > UNWATCHED_S for look in earlier)
        if (
            not self.pile
            or unwatched
            or sighting.near(HAND, self.pile.at, AT_PILE_MM)
            or sighting.cover(self.pile.at, 40) > CLEAR
        ):
            self.touched = sighting.time
        if self.pile and sighting.near(HAND, self.pile.at, ON_PILE_MM, CLEAR):
            self.draws.append(sighting.time)
        for stack in list(self._stacks):
            if sighting.cover(stack, SAME_STACK_MM) < FAINT and not sighting.near(FACE, stack, SAME_SPOT_MM):
                self._stacks.remove(stack)

    def add_stack(self, face: Detection) -> None:
        """Note a face that lies about and was not flipped."""
        if not self.on_stack(face) and not self.on_spot(face):
            self._stacks.append(face.at)

    def from_pile(self, face: Detection) -> float:
        """How far a face is from the pile, or with none in view from the middle of the figures."""
        return self._scene.table.distance(face.at, self.pile.at if self.pile else 0)

    def central(self, face: Detection) -> bool:
        """Whether a face is where a flipped one might be."""
        by_pile = self.from_pile(face) < (BY_PILE_MM if self.pile else NO_PILE_MM)
        raised = face.held > CLEAR and self.in_reach(face)
        return by_pile or raised or self.on_spot(face) or self._scene.table.distance(face.at, 0) < AMONG_FIGURES_MM

    def in_reach(self, face: Detection) -> bool:
        return abs(face.at) < NO_PILE_MM

    def on_pile(self, face: Detection) -> bool:
        return self.pile is not None and abs(face.at - self.pile.at) < SAME_SPOT_MM / 2

    def on_spot(self, face: Detection) -> bool:
        """Whether a face is on the pile, or where a recent card was flipped."""
        distance = self._scene.table.distance
        return self.on_pile(face) or any(distance(face.at, spot) < SAME_SPOT_MM for spot in self.spots)

    def on_stack(self, face: Detection) -> bool:
        return not self.on_spot(face) and any(abs(face.at - stack) < SAME_STACK_MM for stack in self._stacks)
