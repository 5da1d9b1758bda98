"""Correct a round of a record, as a person types it."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from referee.errors import InputError
from referee.record.corrections import read_correction
from referee.record.shared import SharedRecord
from referee.rules import Correction, Flip, Round, Settings, play
from referee.rules.lookup import choose_round, round_flipped

NOBODY = ("", "nobody", "none")


def correct(
    path: Path,
    number: int | None = None,
    time: float | None = None,
    *,
    add: bool = False,
    card: str | None = None,
    winner: str | None = None,
    faults: Sequence[str] | None = None,
    then: str | None = None,
    note: str | None = None,
) -> tuple[Round | None, int]:
    """Correct the round with that number or at that time, or `add` one flipped at that time.

    `card` is as in "blue ghost, red mouse", and `then` is "confirm", "void" or "undo". Nothing is written unless all of
    it makes sense. Returns the round as it now stands, and how many of the corrections changed something.
    """
    file = SharedRecord(path, views=False)
    with file.turn():
        settings = file.header.settings
        at = time if add and time is not None else choose_round(play(settings, file.events), number, time).revealed_at
        lines: list[dict[str, Any]] = []
        if add or card is not None:
            lines.append({"type": "add_round" if add else "set_card", "card": None if card is None else _items(card)})
        if faults is not None:
            named = [player for text in faults for player in _players(text, settings)]
            lines.append({"type": "set_faults", "players": list(dict.fromkeys(named))})
        if winner is not None:
            lines.append({"type": "set_winner", "player": _player(winner, settings)})
        made: list[Correction] = []
        latest = max((e.seen_until for e in file.events if isinstance(e, Flip) and e.seen_until), default=math.inf)
        lines += [{"type": then}] * bool(then)
        lines[-1]["note"] = note
        for line in lines:
            if correction := read_correction(line | {"at": at}, play(settings, [*file.events, *made]), latest):
                made.append(correction)
        for correction in made:
            file.append(correction)
        return round_flipped(play(settings, file.events), at), len(made)


def _player(name: str, settings: Settings) -> str | None:
    """A player who is really called Nobody comes first."""
    with suppress(InputError):
        return settings.player(name)
    return None if name.strip().casefold() in NOBODY else settings.player(name)


def _players(text: str, settings: Settings) -> list[str]:
    with suppress(InputError):
        return [settings.player(text)]
    return [player for name in re.split("[,;]", text) if (player := _player(name.strip(), settings))]


def _items(text: str) -> list[dict[str, str]]:
    words = [word for word in re.findall(r"\w+", text.casefold()) if word not in ("a", "and", "with")]
    if len(words) != 4:
        raise InputError(f'{text!r} is not a card. Name both objects and their colours, as in "blue ghost, red mouse".')
    return [{"colour": colour, "shape": shape} for colour, shape in zip(words[::2], words[1::2], strict=True)]
