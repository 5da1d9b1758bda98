"""Doubts and advice, as English sentences that carry a machine-readable cause and details."""

import json
from collections.abc import Iterable, Mapping
from enum import StrEnum, auto
from typing import Any, Self

from referee.rules.cards import Figure


class Cause(StrEnum):
    """The kinds of doubt and advice. The value, which is the name in lower case, is stored in records.

    The names in braces in a cause's `sentence` are its details. Other languages are in `referee/languages`.
    """

    sentence: str

    def __new__(cls, value: str, sentence: str = "") -> Self:
        cause = str.__new__(cls, value)
        cause._value_, cause.sentence = value, sentence
        return cause

    # What the camera could not see
    NO_PICTURE = auto(), "The video has no picture for {seconds:.1f} s."
    LOST_TABLE = auto(), "The camera lost sight of the table."
    PICTURE_TURNED = auto(), "The picture has turned, so the seats may no longer fit. Keep the camera as it began."
    NOT_WATCHING = auto(), "The camera was not watching for a while."
    SLOW_MOTION = auto(), "This round looks like slow motion, so its times may be wrong."
    NO_COLOUR = auto(), "The picture is black and white, so the cards and figures cannot be told apart. Film in colour."
    # Cards
    CARD_UNREAD = auto(), "The card could not be read."
    CARD_HARD_TO_READ = auto(), "The card is hard to read."
    CARD_UNSEEN = auto(), "A figure was taken, but no card was seen. Flip cards where they show."
    CARD_SEEN_LATE = auto(), "The card showed only after a figure was taken. Flip cards where they show."
    MAYBE_NOT_FLIPPED = auto(), "This card may only have been moved or uncovered. Was it flipped?"
    FLIPPED_BEFORE = auto(), "This card has been flipped before."
    EMPTY_PILE = auto(), "The pile should be empty by now. Either a new game began, or a round was miscounted."
    # Grabs
    MAYBE_TAKEN = auto(), "The {figure} moved, and may have been taken."
    MAYBE_KNOCKED = auto(), "The {figure} may have been knocked away, not taken."
    WHO_TOOK = auto(), "{players} may have taken the {figure}."
    MAYBE_NEIGHBOUR = auto(), "{player} or a neighbour may have taken the {figure}. Give every player's seat."
    TWO_HANDS = auto(), "Two hands may have held the {figure} at once."
    FIGURE_UNCLEAR = auto(), "The {figure} is not clearly in view, and may have been taken."
    ENDS_AT_FIGURE = auto(), "The recording ends with a hand at the {figure}."
    ANSWER_MISSING = auto(), "The {figure} was not on the table when the card was flipped."
    NO_GRAB = auto(), "No grab was seen."
    # Close calls
    WHO_WAS_FIRST = auto(), "It is too close to tell whether {players} was first."
    WHICH_ORDER = auto(), "It is too close to tell in which order the attempts came."
    GRAB_MAYBE_OUTSIDE = auto(), "It is too close to tell whether {player} took the {figure} while the round was open."
    MAYBE_EARLY = auto(), "It is too close to tell whether {player} waited long enough."
    # Shouts
    SHOUT_MAYBE_OUTSIDE = (
        auto(),
        'It is too close to tell whether {player} shouted "{figure}" while the round was open.',
    )
    NO_SHOUT = auto(), "This card calls for a shout, and no right one was heard. Who shouted?"
    MAYBE_SHOUTED = auto(), 'Did {player} shout "{figure}"?'
    WHICH_WORD = auto(), 'Did {player} shout "{figure}" or "{other_figure}"?'
    WHO_SHOUTED_FIRST = auto(), 'Who shouted "{figure}" first, {players}?'
    MAYBE_JOINED = auto(), 'Did somebody else shout "{figure}" too?'
    WHO_JOINED = auto(), 'Somebody joined in with "{figure}". Was it {player}?'
    OTHER_VOICE = auto(), "Another voice was heard with a shout, and not understood."
    WHOSE_VOICE = auto(), 'Whose voice shouted "{figure}"? One answer serves for the whole game.'
    UNKNOWN_VOICE = auto(), "Who shouted? It may have been {players}, whose voice is not known."
    MAYBE_UNKNOWN_VOICE = auto(), "Somebody may have shouted. Was it {players}?"
    SHOUT_OVER_REFEREE = auto(), "{player} may have shouted while the referee was speaking."
    SHOUT_WITHOUT_SEAT = auto(), "{player} shouted, but has no seat."
    # What the microphone could not hear
    TOO_NOISY = auto(), "It is too noisy to be sure who shouted what."
    NO_SOUND = auto(), "There is no sound for {seconds:.1f} s."
    SOUND_LOST = auto(), "There is no sound for a while."
    SOUND_NOT_BEGUN = auto(), "The video's sound has not begun yet."
    SOUND_ENDED = auto(), "The video's sound has ended."
    SOUND_OUT_OF_STEP = auto(), "It is too close to tell whether a shout came while the round was open."
    # Advice on the set-up
    NOT_IN_VIEW = auto(), "The {figure} is not in view."
    HARD_TO_SEE = auto(), "The {figure} is hard to see. Try a plain cloth of another colour."
    TOO_DARK = auto(), "It is too dark for fast hands. Switch on more light."
    LOW_FRAME_RATE = auto(), "At {rate:.0f} frames a second, close finishes will need review. Film at 30 or more."
    CARDS_TOO_SMALL = auto(), "The cards are too small, about {pixels:.0f} pixels wide. Move the camera closer."
    CAMERA_TOO_LOW = auto(), "Raise the camera: from so low down, arms will hide the figures."
    ARMS_OUT_OF_VIEW = (
        auto(),
        "Move the camera back, or aim it at the figures: it must see the arms that reach for them.",
    )
    FIGURES_TOO_CLOSE = auto(), "Spread the figures out: a hand on the {figure} would hide the {other_figure}."
    # Advice on voice samples
    WORDS_ALIKE = (
        auto(),
        "{player}'s words for the {figure} and the {other_figure} sound alike, so they may be referred. "
        "Choose another word for one of them, and record again.",
    )
    VOICES_ALIKE = (
        auto(),
        "{player} and {other_player} sound alike, so their shouts may be referred. "
        "Let one of them use other words, and record again.",
    )
    WORDS_CROSSED = (
        auto(),
        "{player}'s word for the {figure} sounds like {other_player}'s for the {other_figure}. "
        f"Check that both said the names in the order {', '.join(Figure)}.",
    )


#: The causes under "Shouts" and "What the microphone could not hear".
SOUND_CAUSES = [*Cause][[*Cause].index(Cause.SHOUT_MAYBE_OUTSIDE) : [*Cause].index(Cause.NOT_IN_VIEW)]


class Reason(str):
    """The English sentence for a `cause`, with the `details` that fill it in, as JSON values.

    The detail `players` is a list of names, any one of which may be meant. A reason compares and prints as its text.
    """

    cause: Cause
    details: Mapping[str, Any]

    def __new__(cls, cause: Cause, /, **details: Any) -> Self:
        details = json.loads(json.dumps(details, default=float))  # Also takes NumPy's numbers.
        words = {name: " or ".join(value) if isinstance(value, list) else value for name, value in details.items()}
        reason = super().__new__(cls, Cause(cause).sentence.format_map(words))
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
