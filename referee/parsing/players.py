"""Players and their seats, as people type them."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import partial

from referee.errors import InputError
from referee.rules import MAX_PLAYERS, Settings
from referee.rules.settings import normalise_name

EXAMPLE = '"Ana@6,Ben@12"'
MIN_SEAT_GAP_HOURS = 0.5  # Closer seats cannot be told apart by the direction of an arm.
_HOUR = re.compile(r"(\d{1,2}(?:\.\d+)?)(?:\s*[:h]\s*([0-5]\d)?)?\s*(?:o['\u2019]?\s?clock|uhr)?", re.IGNORECASE)
# Windows' command prompt does not strip single quotes, and no shell strips curly ones.
_QUOTED = re.compile(r"['\u2018\u201c\u201e].*['\u2019\u201d\u201c]")
# Control characters other than newline, bidirectional overrides, and invisible characters.
_UNPRINTABLE = re.compile(
    r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u115f\u1160\u200b\u2028-\u202e\u2060-\u2069\u2800\u3164\ud800-\udfff\ufeff\uffa0]"
)
# Invisible characters that surround a name when it is copied from a chat or an address book.
_INVISIBLE_PADDING = " \u200b\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufeff"

Players = dict[str, float | None]
_bad_players = partial(InputError, cause="bad_players")


def read_players(players: str | Mapping[str, float | None]) -> Players:
    """From "Ana@6,Ben@12" or {"Ana": 6, "Ben": 12}."""
    if isinstance(players, str):
        return parse_players(players)
    return check_players({typed_name(name): hour for name, hour in players.items()})


def parse_players(text: str) -> Players:
    """Each name with its clock position, from text such as "Ana@6, Ben@1:30". Names alone are seated later."""
    entries = [entry for entry in re.split(r"[,;\n]", unquoted(text)) if entry.strip()]
    if joined := next((entry for entry in entries if re.search(r"@\s*\d\S*\s.*@", entry)), None):
        raise _bad_players(f"{joined.strip()!r} looks like two players. Separate them with commas, as in {EXAMPLE}.")
    if odd := next((entry for entry in entries if re.fullmatch(r"[^@]+[:=]\s*\d.*", entry)), None):
        raise _bad_players(f"{odd.strip()!r} looks like a name and a seat. Put @ between them, as in {EXAMPLE}.")
    parts = [entry.rsplit("@", 1) for entry in entries]
    names = tuple(typed_name(name) for name, *_ in parts)
    Settings(names)  # Rejects duplicate names, which the dictionary would hide.
    return check_players(
        {name: parse_hour(name, part[1]) if part[1:] else None for name, part in zip(names, parts, strict=True)}
    )


def check_players(players: Players) -> Players:
    Settings(tuple(players))
    if not players:
        message = f"A game has 1 to {MAX_PLAYERS} players. Name them with commas, as in {EXAMPLE}."
        raise InputError(message, cause="player_count")
    seated = {name: hour for name, hour in players.items() if hour is not None}
    if seated and (unseated := [name for name in players if name not in seated]):
        raise InputError(
            f"{unseated[0]} has no seat. Give every player a clock position, as in {EXAMPLE}, or none.", cause="no_seat"
        )
    check_seats(seated, seated)
    return players


def check_seats(seats: Mapping[str, float], chosen: Mapping[str, float]) -> None:
    """Refuse a `chosen` seat that is not on a clock, or that is somebody else's."""
    for name, hour in chosen.items():
        if not (math.isfinite(hour) and 0 <= hour < 13):
            raise _bad_players(f"{name}'s seat, {hour:g}, is not on a clock. Give an hour from 1 to 12; 12 is up.")
        for other, other_hour in seats.items():
            if other != name and abs((hour - other_hour + 6) % 12 - 6) < MIN_SEAT_GAP_HOURS:
                raise InputError(
                    f"{name} and {other} both sit at {hour:g} o'clock. Give each a seat of their own.",
                    cause="same_seat",
                    players=[name, other],
                )


def typed_name(text: str) -> str:
    """Normalise a new name, which must be visible and printable. Names in stored files are not checked."""
    name = " ".join(unicodedata.normalize("NFC", text).split()).strip(_INVISIBLE_PADDING)
    if printable(name) != name or all(unicodedata.category(letter)[0] in "CMZ" for letter in name):
        raise InputError(f"{text!a} cannot be a player's name. Give each player a name that shows.", cause="blank_name")
    return name


def printable(text: str) -> str:
    """Escape control characters and invisible ones, for a terminal."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def is_seat(name: str) -> bool:
    """Whether this is what the judge calls a player who was given no name."""
    return bool(re.fullmatch(r"\d{1,2} o'clock", name))


def unquoted(text: str) -> str:
    text = unicodedata.normalize("NFC", text).strip()
    return text[1:-1] if _QUOTED.fullmatch(text) else text


def parse_scores(text: str) -> dict[str, int]:
    """Each name with its cards, from text such as "Ana=3, Ben=1"."""
    text = unquoted(text)
    entries = [entry.rpartition("=") for entry in re.split(r"[,;\n]", text) if entry.strip()]
    if not all(name.strip() and cards.strip().isdecimal() and len(cards) < 9 for name, _, cards in entries):
        raise InputError(f'{text!r} is not a list of scores. Write it as in "Ana=3,Ben=1".')
    if len({normalise_name(name.strip()) for name, _, _ in entries}) < len(entries):
        raise InputError(f"In {text!r} a player is given two scores. Give each player one.")
    return {name.strip(): int(cards.strip()) for name, _, cards in entries}


def parse_waits(texts: Iterable[str]) -> dict[str, float]:
    """Each name with its seconds, from texts such as "Ben=1.5" or "Ana=1, Ben=1,5 s"."""
    waits: dict[str, float] = {}
    for entry in (entry for text in texts for entry in re.split(r"[,;](?=[^,;]*=)", unquoted(text))):
        if not (match := re.fullmatch(r"\s*(\S.*?)\s*=\s*(\d+[.,]?\d*|[.,]\d+)\s*s?\s*", entry)):
            raise InputError(f"{entry!r} is not a player's wait. Write it in seconds, as in --wait Ben=1.5.")
        if normalise_name(match[1]) in map(normalise_name, waits):
            raise InputError(f"{match[1]} is given two waits. Give each player one.")
        waits[match[1]] = float(match[2].replace(",", "."))
    return waits


def parse_hour(name: str, text: str) -> float:
    if not (match := _HOUR.fullmatch(text.strip())):
        raise _bad_players(f"{name}'s seat, {text.strip()!r}, is not a clock position. Write it as in {EXAMPLE}.")
    return float(match[1]) + int(match[2] or 0) / 60
