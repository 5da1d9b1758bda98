"""What is wrong at the table just now. Each is worked out afresh, so none outlasts its cause."""

from collections.abc import Mapping, Sequence

from referee.media.devices.capture import Source

from .match import Match

#: A referee that is this far behind the table says so.
LATE_S = 3.0
#: It says so until it is this near again. A phone's pictures come in batches, so the lag rises and falls.
CAUGHT_UP_S = 1.0
SLOW = "This computer is slow, so the referee looks less often, or is late. Close other programs, and plug it in."


def is_late(lag: float, was_late: bool) -> bool:
    return lag > (CAUGHT_UP_S if was_late else LATE_S)


def troubles_of(
    source: Source, match: Match | None, late: bool, notes: Mapping[str, str], warnings: Sequence[str]
) -> dict[str, str]:
    """By kind. The `notes` on how a game was set up stand until its first card, and `warnings` are the witnesses'."""
    troubles = {"camera": source.lost}
    if match:
        playing = match.phase == "play"
        troubles |= {
            "record": match.book.trouble,
            "video": match.footage.trouble,
            "microphone": match.ears.sound.trouble if match.ears and playing else None,
            "engine": warnings[-1] if warnings and playing else None,
            **({} if match.book.game.rounds else notes),
        }
        if playing and late:
            troubles["late"] = SLOW
    return {kind: message for kind, message in troubles.items() if message}
