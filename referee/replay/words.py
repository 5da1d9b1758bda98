"""A round in sentences, for the sheet, the replay and the subtitles alike."""

from enum import StrEnum

from referee.rules import (
    AddRound,
    Attempt,
    Confirm,
    Correction,
    Round,
    SetCard,
    SetFaults,
    Settings,
    SetWinner,
    Shout,
    Void,
)
from referee.rules.verdict import deed, mistake_in

from .margin import Margin


class Call(StrEnum):
    """What an attempt came to, as it is written after it."""

    RIGHT = "✓"
    WRONG = "✗"
    LATE = "too late"
    UNKNOWN = "?"


def is_void(played: Round) -> bool:
    return any(isinstance(correction, Void) for correction in played.corrections)


def call_on(attempt: Attempt, played: Round, settings: Settings) -> Call:
    """Only the first right answer gets a tick, and of a photo finish under review none is too late."""
    if played.card is None:
        return Call.UNKNOWN
    if mistake_in(attempt, played.card, settings):
        return Call.WRONG
    return Call.RIGHT if attempt == played.right else Call.UNKNOWN if played.doubts else Call.LATE


def is_shouted(played: Round, settings: Settings) -> bool:
    """Whether the card asks for a shout."""
    return played.card is not None and settings.variant.action(played.card) == Shout.action


def needs_sound(played: Round, settings: Settings) -> bool:
    """Whether the sound is part of this round's evidence."""
    return is_shouted(played, settings) or any(isinstance(attempt, Shout) for attempt in played.attempts)


def task(played: Round, settings: Settings) -> str:
    if played.card is None:
        return "The card could not be read"
    return f'Shout "{played.answer}"' if is_shouted(played, settings) else f"Take the {played.answer}"


def why(played: Round) -> str:
    return sentence(played.card.reason) if played.card else ""


def done(attempt: Attempt) -> str:
    return f"{attempt.player} {deed(attempt)}"


def named(attempt: Attempt) -> str:
    """The figure, in quotation marks if it was shouted."""
    return f'"{attempt.figure}"' if isinstance(attempt, Shout) else attempt.figure


def since_flip(time: float, played: Round) -> str:
    return f"{time - played.revealed_at:+.2f} s" if played.flip.flip_seen else f"{time:.2f} s"


def timed(attempt: Attempt, played: Round) -> str:
    return f"{done(attempt)} at {since_flip(attempt.at, played)}."


def outcome(played: Round) -> str:
    if is_void(played):
        return "This round does not count"
    if played.doubts:
        return f"Best guess: {played.winner or 'nobody'} wins the card"
    return f"{played.winner or 'Nobody'} wins the card"


def undecided(played: Round, settings: Settings) -> str:
    return f"The {'sound' if is_shouted(played, settings) else 'frames'} cannot tell"


def standing(played: Round) -> str:
    """A word or two on a round that is not simply the camera's call."""
    if played.doubts:
        return "for review"
    if any(not isinstance(correction, Confirm) for correction in played.corrections):
        return "corrected"
    return "confirmed" if played.corrections else ""


def margin_note(played: Round, margin: Margin) -> str:
    """The margin is always the camera's, even where a person has named another winner."""
    overruled = played.corrections and played.winner != margin.right.player
    return f"Before the correction: {margin}" if overruled else str(margin)


def faults(played: Round, settings: Settings) -> list[str]:
    """A sentence for each player at fault. Payments are left out, as they depend on earlier rounds."""
    sentences = []
    for player in played.faults:
        mistakes = (mistake_in(own, played.card, settings) for own in played.attempts if own.player == player)
        mistake = next(filter(None, mistakes), None)
        if mistake is None and not any(isinstance(correction, SetFaults) for correction in played.corrections):
            mistake = "held two figures at once"
        sentences.append(f"{player} is at fault: {mistake}." if mistake else f"{player} is at fault.")
    return sentences


def payments(played: Round) -> list[str]:
    return [f"{payer} pays a card to {payee or 'the pile'}." for payer, payee in played.payments]


def doubts(played: Round) -> list[str]:
    return [f"For review: {'; '.join(doubt.rstrip('.') for doubt in played.doubts)}."] if played.doubts else []


def corrections(played: Round) -> list[str]:
    """What a person changed, and the call that this replaced."""
    if all(isinstance(correction, Confirm) for correction in played.corrections):
        return []
    latest = {type(correction): _change(correction) for correction in played.corrections}
    notes = [f"Corrected: {'; '.join(filter(None, latest.values()))}."]
    if (call := played.camera_call) and call.winner != played.winner:
        notes.append(f"The camera had given it to {call.winner or 'nobody'}.")
    return notes


def sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:]}."


def _change(correction: Correction) -> str | None:
    match correction:
        case SetCard(card=card):
            return f"the card is {card}"
        case SetWinner(player=player):
            return f"{player or 'nobody'} won"
        case SetFaults(players=players):
            return f"the fault is with {' and '.join(players) or 'nobody'}"
        case AddRound():
            return "the camera missed this round"
        case Void():
            return "the round is void"
    return None
