"""Correct a round of a record from text that a person typed."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from referee.errors import InputError
from referee.record.corrections import read_correction
from referee.record.writer import SharedRecord
from referee.rules import Correction, Flip, Round, Settings, play
from referee.rules.game import choose_round, round_flipped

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
    action: str | None = None,
    note: str | None = None,
) -> tuple[Round | None, int]:
    """Correct the round with that number or at that time, or `add` one flipped at that time.

    `card` is as in "blue ghost, red mouse", and `action` is "confirm", "void" or "undo". Nothing is written unless
    every argument is valid. Returns the corrected round, and how many of the corrections changed something.
    """
    file = SharedRecord(path, views=False)
    with file.locked():
        settings = file.header.settings
        at = time if add and time is not None else choose_round(play(settings, file.events), number, time).revealed_at
        lines: list[dict[str, Any]] = []
        if add or card is not None:
            lines.append(
                {"type": "add_round" if add else "set_card", "card": None if card is None else _parse_card(card)}
            )
        if faults is not None:
            named = [player for text in faults for player in _parse_players(text, settings)]
            lines.append({"type": "set_faults", "players": list(dict.fromkeys(named))})
        if winner is not None:
            lines.append({"type": "set_winner", "player": _parse_player(winner, settings)})
        corrections: list[Correction] = []
        last_frame_at = max(
            (e.seen_until for e in file.events if isinstance(e, Flip) and e.seen_until), default=math.inf
        )
        lines += [{"type": action}] * bool(action)
        lines[-1]["note"] = note
        for line in lines:
            if correction := read_correction(
                line | {"at": at}, play(settings, [*file.events, *corrections]), last_frame_at
            ):
                corrections.append(correction)
        for correction in corrections:
            file.append(correction)
        return round_flipped(play(settings, file.events), at), len(corrections)


def _parse_player(name: str, settings: Settings) -> str | None:
    """Return the player with this name, or None for "nobody" unless a player is really called that."""
    with suppress(InputError):
        return settings.player(name)
    return None if name.strip().casefold() in NOBODY else settings.player(name)


def _parse_players(text: str, settings: Settings) -> list[str]:
    with suppress(InputError):
        return [settings.player(text)]
    return [player for name in re.split("[,;]", text) if (player := _parse_player(name.strip(), settings))]


def _parse_card(text: str) -> list[dict[str, str]]:
    words = [word for word in re.findall(r"\w+", text.casefold()) if word not in ("a", "and", "with")]
    if len(words) != 4:
        raise InputError(f'{text!r} is not a card. Name both objects and their colours, as in "blue ghost, red mouse".')
    return [{"colour": colour, "shape": shape} for colour, shape in zip(words[::2], words[1::2], strict=True)]
