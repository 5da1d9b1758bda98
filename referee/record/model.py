"""The data types of a game record."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from referee.rules import Event, Settings


@dataclass(frozen=True)
class VideoIdentity:
    """Where a record's video was, and how to recognise it. A hand-typed record may give only the path.

    A video that is still being filmed has no stable fingerprint, so a random `mark` is written near its start instead.

    A video in several files lists the later ones as `chapters`, each with the time `at` which it begins. Each part in
    `slow_motion` is a factor, a start and an end. Both use playback time, counted across all the files. `start` and
    `end` bound the part that was judged, in real seconds like all other times in a record.
    """

    path: Path
    size: int | None = None
    fingerprint: str | None = None
    mark: str | None = None
    at: float = 0.0
    chapters: tuple["VideoIdentity", ...] = ()
    slow_motion: tuple[tuple[float, float, float], ...] = ()
    start: float = 0.0
    end: float | None = None

    @property
    def files(self) -> tuple["VideoIdentity", ...]:
        return self, *self.chapters


class TransientWarning(str):
    """A warning that applies to one run only, such as a truncated last line. It is never written into a record."""


@dataclass(frozen=True)
class Record:
    """A game's settings and events, ready for `play`."""

    settings: Settings
    events: Sequence[Event] = ()
    video: VideoIdentity | None = None
    warnings: tuple[str, ...] = ()
    """Warnings from judging the video, and from reading the file."""
    seats: Mapping[str, float] = field(default_factory=dict)
    """Each player's clock position around the figures."""
    date: str | None = None
    """When the game was played, in ISO 8601, if that is known."""
    league: bool | None = None
    """Whether a person has put the game in the league, or left it out."""
