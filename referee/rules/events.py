"""The events of a game, and the corrections that a person can make afterwards.

Times are seconds from the start of the recording. A `doubt` is a sentence for the players: a `Reason`, or plain text.
"""

from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, ClassVar, TypeVar

from referee.rules.cards import Card, Figure
from referee.rules.evidence import FlipEvidence, GrabEvidence, ShoutEvidence, ViewEvidence

#: The fields of events and of their evidence that hold a time. `rivals` holds one for each player.
TIME_FIELDS = ("at", "until", "seen_until", "read_at", "arrived", "rivals")


@dataclass(frozen=True)
class Flip:
    """A card's face came to rest. `card` is None if it is unreadable; `missing` figures were off the table.

    Without `flip_seen` the card was lying there already: `at` is when it was first seen, and nothing is timed from it.
    The last card of a recording has `seen_until`, the time at which the footage ends.
    """

    at: float
    card: Card | None
    missing: frozenset[Figure] = frozenset()
    doubt: str | None = None
    evidence: FlipEvidence = field(default_factory=FlipEvidence, compare=False)
    flip_seen: bool = True
    seen_until: float | None = None


@dataclass(frozen=True)
class Grab:
    """A player took a figure at `at`, give or take `uncertainty`, and put it down at `until`.

    With no `until` and no `Release`, it counts as put down before that player's next grab.
    """

    action: ClassVar[str] = "grab"

    at: float
    player: str
    figure: Figure
    until: float | None = None
    uncertainty: float = 0.0
    doubt: str | None = None
    evidence: GrabEvidence = field(default_factory=GrabEvidence, compare=False)


@dataclass(frozen=True)
class Release:
    """A figure was put down. This sets the `until` of the player's latest earlier grab of that figure."""

    at: float
    player: str
    figure: Figure


@dataclass(frozen=True)
class Shout:
    """A player began to name a figure at `at`, give or take `uncertainty`.

    `voice` is a speaker cluster: naming the player of one shout names all the shouts with the same number.
    """

    action: ClassVar[str] = "shout"

    at: float
    player: str
    figure: Figure
    uncertainty: float = 0.0
    doubt: str | None = None
    evidence: ShoutEvidence = field(default_factory=ShoutEvidence, compare=False)
    voice: int | None = None


@dataclass(frozen=True)
class Removal:
    """The card was taken away."""

    at: float


@dataclass(frozen=True)
class Doubt:
    """Something may have happened unseen from `at` to `until`, or at the instant `at` if there is no `until`."""

    at: float
    reason: str
    until: float | None = None


@dataclass(frozen=True)
class View:
    """Where the camera saw things, for drawing over the video. The rules ignore it."""

    at: float
    evidence: ViewEvidence = field(default_factory=ViewEvidence, compare=False)


@dataclass(frozen=True)
class Announcement:
    """The ruling on every round that had closed by `at` was announced to the players.

    If they `ended` the game then, a round that is still open does not count, until another announcement follows.
    """

    at: float
    ended: bool = False


@dataclass(frozen=True)
class Correction:
    """A person's correction to the round flipped at `at`. Corrections apply in the order in which they were made."""

    at: float
    note: str | None = field(default=None, kw_only=True, compare=False)
    """The person's explanation, as free text."""


@dataclass(frozen=True)
class Confirm(Correction):
    """The round is right as it stands."""


@dataclass(frozen=True)
class SetCard(Correction):
    """The card was this one, so the attempts are judged again."""

    card: Card


@dataclass(frozen=True)
class SetWinner(Correction):
    """This player won the round, or nobody did."""

    player: str | None


@dataclass(frozen=True)
class SetShouter(Correction):
    """This player shouted first, or nobody shouted, so the attempts are judged again."""

    player: str | None


@dataclass(frozen=True)
class SetFaults(Correction):
    """Exactly these players were at fault."""

    players: tuple[str, ...]


@dataclass(frozen=True)
class Void(Correction):
    """The round does not count."""


@dataclass(frozen=True)
class AddRound(Correction):
    """A card that the camera missed was flipped at `at`."""

    card: Card | None = None


@dataclass(frozen=True)
class Undo(Correction):
    """Take back this round's latest correction that has not been undone yet."""


Attempt = Grab | Shout
Event = Flip | Grab | Release | Shout | Removal | Doubt | View | Announcement | Correction
_EventT = TypeVar("_EventT", bound=Event)


def shifted(event: _EventT, seconds: float) -> _EventT:
    """Return the event with all its times, evidence included, moved later by `seconds`, or earlier if negative.

    The times are rounded to the millisecond, and stop at 0 because a record holds no negative time.
    """

    def shift(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: shift(time) for name, time in value.items()}
        return max(round(float(value) + seconds, 3), 0.0) if isinstance(value, Real) else value

    changes = {name: shift(value) for name, value in vars(event).items() if name in TIME_FIELDS}
    if evidence := getattr(event, "evidence", None):
        changes["evidence"] = {name: shift(value) if name in TIME_FIELDS else value for name, value in evidence.items()}
    return replace(event, **changes)
