"""Tells a figure that has moved from its look-alikes, which were there while it stood somewhere else."""

from collections import deque

from referee.rules import Figure

from .detect.finder import CLEAR, FAINT, PLAIN, Detection, Observation

#: A figure found this near its place has not left it, though it may fade to this share of its usual score.
IN_PLACE_MM, FADED = 18, 0.6
#: A place is in plain sight if an arm over it is less likely than this.
UNCOVERED = 0.3
#: A place that correlates this well with the last look at it has not changed, and below CHANGED it has.
UNCHANGED, CHANGED = 0.88, 0.6
#: A patch that correlates this well with an earlier look shows the same thing, though a shadow may have fallen on it.
SAME_THING = 0.75
#: A thing whose oddness is below this is a part of the cloth's pattern. A figure's is nearer 1.
PATTERN = 0.3
#: A thing that scores this much may be the figure, if it has no rival.
FAIR = 0.38
#: An arm this near a point spoils a look at it.
CLEARANCE_MM = 10
#: A figure is put back within the first of these of where it stood, and the second of the middle of the figures.
APART_MM, AMONG_MM = 50, 200
#: Enough looks to have seen all of the table between passing arms.
LOOKS = 12
#: So many look-alikes are remembered beyond those looks: a print on the cloth may be under an arm for minutes.
DOUBLES = 24
#: A cloth is busy if it has more look-alikes than this, beside the figure.
CROWD = 3


def vouches(there: Detection, home: Detection) -> bool:
    """Whether a thing at a figure's place shows that it is still there. A rival's fingertip can look like it."""
    return there.score >= (min(home.score, CLEAR) if there.held < CLEAR else PLAIN)


class Memory:
    """The last looks at the table in which one figure stood in its place."""

    def __init__(self, figure: Figure) -> None:
        self._figure = figure
        self._looks: deque[Observation] = deque(maxlen=LOOKS)
        self._doubles: deque[Detection] = deque(maxlen=DOUBLES)
        self._score = 1.0
        #: A thing that scores less than this is as likely to be a part of a busy cloth.
        self.clutter = 0.0
        self.place: complex | None = None

    def add(self, sighting: Observation, home: Detection) -> None:
        place, self._score = home.at, home.score
        if self.place is not None and abs(place - self.place) > IN_PLACE_MM:
            self._looks.clear()  # In older looks the figure was elsewhere, or was being moved.
        self._looks.append(sighting)
        self.place = place
        things = sighting.of(self._figure)
        self.clutter += 0.3 * ((things[CROWD].score + 0.1 if len(things) > CROWD else 0) - self.clutter)
        if things and things[0].score >= CLEAR and abs(things[0].at - place) < IN_PLACE_MM:
            apart = [thing for thing in things if thing.held < CLEAR and abs(thing.at - place) > APART_MM]
            self._doubles += [thing for thing in apart if not self.is_double(thing)]

    def in_place(self, sighting: Observation, home: Detection) -> Detection | None:
        """The figure, if it shows where it stood. Where the finder is unsure, the place's own looks decide."""
        there = sighting.near(self._figure, home.at, IN_PLACE_MM, min(home.score * FADED, CLEAR))
        if not self._looks or sighting.cover(home.at) >= UNCOVERED or (there and there.score >= home.score - 0.05):
            return there
        likeness = sighting.likeness(self._looks[-1], home.at)
        changed = likeness < CHANGED and sighting.cover(home.at, IN_PLACE_MM) < CLEAR
        if there and changed and (there.score < CLEAR or sighting.oddness(there.at) < PATTERN):
            return None
        return there or (home if likeness > UNCHANGED else None)

    def glimpses(self, sighting: Observation, least: float = FAINT) -> list[Detection]:
        """What may be the figure in a look, best first."""
        return [thing for thing in sighting.of(self._figure, least) if not self._was_there(thing, sighting)]

    def is_pattern(self, thing: Detection, sighting: Observation) -> bool:
        """Whether a thing is repeated across the cloth, as no figure is. If so, it is remembered as a look-alike."""
        if repeated := sighting.oddness(thing.at) < PATTERN:
            self._doubles.append(thing)
        return repeated

    def is_back(self, thing: Detection) -> bool:
        """Whether a thing is about where the figure last stood."""
        return self.place is not None and abs(thing.at - self.place) < APART_MM

    def strayed(self, thing: Detection) -> bool:
        """Whether a thing is both faint and far from the figure's last place."""
        return thing.score < CLEAR and self.place is not None and abs(thing.at - self.place) > 2 * APART_MM

    @property
    def has_doubles(self) -> bool:
        return any(thing.score >= FAIR for thing in self._doubles)

    def is_double(self, thing: Detection) -> bool:
        return any(abs(t.at - thing.at) < CLEARANCE_MM and thing.score < t.score + 0.2 for t in self._doubles)

    def _was_there(self, thing: Detection, sighting: Observation) -> bool:
        if self.place is not None and abs(thing.at - self.place) < 1.5 * IN_PLACE_MM:
            return False
        if self.is_double(thing):
            return True
        if self._score < PLAIN and thing.score > self._score + 0.2:
            return False  # What was watched may have been the look-alike.
        clear = (look for look in reversed(self._looks) if look.cover(thing.at, CLEARANCE_MM) < CLEAR)
        return (look := next(clear, None)) is not None and (
            look.near(self._figure, thing.at, CLEARANCE_MM, thing.score - 0.12) is not None
            or sighting.likeness(look, thing.at) > SAME_THING
        )
