"""Doubts and advice, as English sentences that carry a machine-readable cause and details."""

import json
from collections.abc import Iterable, Mapping
from enum import StrEnum, auto
from typing import Any, Self

from referee.rules.cards import Figure


class Cause(StrEnum):
    """The kinds of doubt and advice. The values are stored in records, so none may be renamed."""

    # What the camera could not see
    NO_PICTURE = auto()
    LOST_TABLE = auto()
    NOT_WATCHING = auto()
    SLOW_MOTION = auto()
    NO_COLOUR = auto()
    # Cards
    CARD_UNREAD = auto()
    CARD_HARD_TO_READ = auto()
    CARD_UNSEEN = auto()
    CARD_SEEN_LATE = auto()
    MAYBE_NOT_FLIPPED = auto()
    FLIPPED_BEFORE = auto()
    EMPTY_PILE = auto()
    # Grabs
    MAYBE_TAKEN = auto()
    MAYBE_KNOCKED = auto()
    WHO_TOOK = auto()
    TWO_HANDS = auto()
    FIGURE_UNCLEAR = auto()
    ENDS_AT_FIGURE = auto()
    ANSWER_MISSING = auto()
    NO_GRAB = auto()
    # Close calls
    WHO_WAS_FIRST = auto()
    WHICH_ORDER = auto()
    GRAB_MAYBE_OUTSIDE = auto()
    SHOUT_MAYBE_OUTSIDE = auto()
    MAYBE_EARLY = auto()
    # Shouts
    NO_SHOUT = auto()
    MAYBE_SHOUTED = auto()
    WHICH_WORD = auto()
    WHO_SHOUTED_FIRST = auto()
    MAYBE_JOINED = auto()
    WHO_JOINED = auto()
    OTHER_VOICE = auto()
    WHOSE_VOICE = auto()
    UNKNOWN_VOICE = auto()
    MAYBE_UNKNOWN_VOICE = auto()
    SHOUT_OVER_REFEREE = auto()
    SHOUT_WITHOUT_SEAT = auto()
    # What the microphone could not hear
    TOO_NOISY = auto()
    NO_SOUND = auto()
    SOUND_LOST = auto()
    SOUND_NOT_BEGUN = auto()
    SOUND_ENDED = auto()
    SOUND_OUT_OF_STEP = auto()
    # Advice on the set-up
    NOT_IN_VIEW = auto()
    HARD_TO_SEE = auto()
    TOO_DARK = auto()
    LOW_FRAME_RATE = auto()
    CARDS_TOO_SMALL = auto()
    CAMERA_TOO_LOW = auto()
    ARMS_OUT_OF_VIEW = auto()
    FIGURES_TOO_CLOSE = auto()
    # Advice on voice samples
    WORDS_ALIKE = auto()
    VOICES_ALIKE = auto()
    WORDS_CROSSED = auto()


#: A cause's details are the names in braces. The words in other languages are in `referee/languages`.
SENTENCES = {
    Cause.NO_PICTURE: "The video has no picture for {seconds:.1f} s.",
    Cause.LOST_TABLE: "The camera lost sight of the table.",
    Cause.NOT_WATCHING: "The camera was not watching for a while.",
    Cause.SLOW_MOTION: "This round looks like slow motion, so its times may be wrong.",
    Cause.NO_COLOUR: "The picture is black and white, so the cards and figures cannot be told apart. Film in colour.",
    Cause.CARD_UNREAD: "The card could not be read.",
    Cause.CARD_HARD_TO_READ: "The card is hard to read.",
    Cause.CARD_UNSEEN: "A figure was taken, but no card was seen. Flip cards where they show.",
    Cause.CARD_SEEN_LATE: "The card showed only after a figure was taken. Flip cards where they show.",
    Cause.MAYBE_NOT_FLIPPED: "This card may only have been moved or uncovered. Was it flipped?",
    Cause.FLIPPED_BEFORE: "This card has been flipped before.",
    Cause.EMPTY_PILE: "The pile should be empty by now. Either a new game began, or a round was miscounted.",
    Cause.MAYBE_TAKEN: "The {figure} moved, and may have been taken.",
    Cause.MAYBE_KNOCKED: "The {figure} may have been knocked away, not taken.",
    Cause.WHO_TOOK: "{players} may have taken the {figure}.",
    Cause.TWO_HANDS: "Two hands may have held the {figure} at once.",
    Cause.FIGURE_UNCLEAR: "The {figure} is not clearly in view, and may have been taken.",
    Cause.ENDS_AT_FIGURE: "The recording ends with a hand at the {figure}.",
    Cause.ANSWER_MISSING: "The {figure} was not on the table when the card was flipped.",
    Cause.NO_GRAB: "No grab was seen.",
    Cause.WHO_WAS_FIRST: "It is too close to tell whether {players} was first.",
    Cause.WHICH_ORDER: "It is too close to tell in which order the attempts came.",
    Cause.GRAB_MAYBE_OUTSIDE: "It is too close to tell whether {player} took the {figure} while the round was open.",
    Cause.SHOUT_MAYBE_OUTSIDE: 'It is too close to tell whether {player} shouted "{figure}" while the round was open.',
    Cause.MAYBE_EARLY: "It is too close to tell whether {player} waited long enough.",
    Cause.NO_SHOUT: "This card calls for a shout, and no right one was heard. Who shouted?",
    Cause.MAYBE_SHOUTED: 'Did {player} shout "{figure}"?',
    Cause.WHICH_WORD: 'Did {player} shout "{figure}" or "{other_figure}"?',
    Cause.WHO_SHOUTED_FIRST: 'Who shouted "{figure}" first, {players}?',
    Cause.MAYBE_JOINED: 'Did somebody else shout "{figure}" too?',
    Cause.WHO_JOINED: 'Somebody joined in with "{figure}". Was it {player}?',
    Cause.OTHER_VOICE: "Another voice was heard with a shout, and not understood.",
    Cause.WHOSE_VOICE: 'Whose voice shouted "{figure}"? One answer serves for the whole game.',
    Cause.UNKNOWN_VOICE: "Who shouted? It may have been {players}, whose voice is not known.",
    Cause.MAYBE_UNKNOWN_VOICE: "Somebody may have shouted. Was it {players}?",
    Cause.SHOUT_OVER_REFEREE: "{player} may have shouted while the referee was speaking.",
    Cause.SHOUT_WITHOUT_SEAT: "{player} shouted, but has no seat.",
    Cause.TOO_NOISY: "It is too noisy to be sure who shouted what.",
    Cause.NO_SOUND: "There is no sound for {seconds:.1f} s.",
    Cause.SOUND_LOST: "There is no sound for a while.",
    Cause.SOUND_NOT_BEGUN: "The video's sound has not begun yet.",
    Cause.SOUND_ENDED: "The video's sound has ended.",
    Cause.SOUND_OUT_OF_STEP: "It is too close to tell whether a shout came while the round was open.",
    Cause.NOT_IN_VIEW: "The {figure} is not in view.",
    Cause.HARD_TO_SEE: "The {figure} is hard to see. Try a plain cloth of another colour.",
    Cause.TOO_DARK: "It is too dark for fast hands. Switch on more light.",
    Cause.LOW_FRAME_RATE: "At {rate:.0f} frames a second, close finishes will need review. Film at 30 or more.",
    Cause.CARDS_TOO_SMALL: "The cards are too small, about {pixels:.0f} pixels wide. Move the camera closer.",
    Cause.CAMERA_TOO_LOW: "Raise the camera: from so low down, arms will hide the figures.",
    Cause.ARMS_OUT_OF_VIEW: "Move the camera back, or aim it at the figures: it must see the arms that reach for them.",
    Cause.FIGURES_TOO_CLOSE: "Spread the figures out: a hand on the {figure} would hide the {other_figure}.",
    Cause.WORDS_ALIKE: (
        "{player}'s words for the {figure} and the {other_figure} sound alike, so they may be referred. "
        "Choose another word for one of them, and record again."
    ),
    Cause.VOICES_ALIKE: (
        "{player} and {other_player} sound alike, so their shouts may be referred. "
        "Let one of them use other words, and record again."
    ),
    Cause.WORDS_CROSSED: (
        "{player}'s word for the {figure} sounds like {other_player}'s for the {other_figure}. "
        f"Check that both said the names in the order {', '.join(Figure)}."
    ),
}


class Reason(str):
    """The English sentence for a `cause`, with the `details` that fill it in, as JSON values.

    The detail `players` is a list of names, any one of which may be meant. A reason compares and prints as its text.
    """

    cause: Cause
    details: Mapping[str, Any]

    def __new__(cls, cause: Cause, /, **details: Any) -> Self:
        details = json.loads(json.dumps(details, default=float))  # Also takes NumPy's numbers.
        words = {name: " or ".join(value) if isinstance(value, list) else value for name, value in details.items()}
        reason = super().__new__(cls, SENTENCES[cause].format_map(words))
        reason.cause, reason.details = Cause(cause), details
        return reason

    def __getnewargs_ex__(self) -> tuple[tuple[Cause], dict[str, Any]]:
        return (self.cause,), dict(self.details)


def cause_json(sentence: str) -> dict[str, Any]:
    """Return the `cause` and `details` fields that are stored beside a sentence. Plain text has none."""
    return {"cause": sentence.cause.value, "details": sentence.details} if isinstance(sentence, Reason) else {}


def reasons_json(sentences: Iterable[str]) -> list[dict[str, Any]]:
    """Return each sentence as JSON, from which a page can translate it."""
    return [{"text": sentence, **cause_json(sentence)} for sentence in sentences]


def rename_players(sentence: str, names: Mapping[str, str]) -> str:
    """Return a reason with its players under their new `names`. Plain text is returned unchanged."""
    if not isinstance(sentence, Reason):
        return sentence
    details = dict(sentence.details)
    for key in details.keys() & {"player", "other_player"}:
        details[key] = names.get(details[key], details[key])
    if "players" in details:
        details["players"] = list(dict.fromkeys(names.get(player, player) for player in details["players"]))
    return Reason(sentence.cause, **details)
