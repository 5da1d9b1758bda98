"""Keeps a record as it was before each change of its players, since merged ones could not be told apart again."""

import hashlib
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from referee.errors import InputError
from referee.record import Record
from referee.record.lines import decode_event, encode_event
from referee.record.loading import parse_events, parse_header, read_header
from referee.record.renaming import amend_header, overwrite, renamed_event
from referee.record.text import format_line, parse_line, read_text
from referee.rules import Game, play
from referee.rules.finding import round_flipped
from referee.storage.locks import take_turn
from referee.storage.outputs import data_folder, make_folder, write_output

from .naming import Change, rename


def rename_undoably(path: Path, changes: Sequence[Change]) -> None:
    with take_turn(path):
        before = _lines(path)
        names = rename(path, changes)
        if (after := _lines(path)) != before:
            step = {"before": before, "names": names, "count": len(after), "after": _digest(path, after)}
            make_folder(history_of(path))
            write_output(history_of(path) / f"{len(_steps(path)):06}.json", json.dumps(step).encode())


def is_undoable(path: Path) -> bool:
    return _last_step(path) is not None


def undo(path: Path) -> None:
    """Take back the latest change. What has been appended since is kept, under the earlier names."""
    with take_turn(path):
        if not (step := _last_step(path)):
            raise _too_late()
        now, later = read_header(path), _lines(path)[step["count"] :]
        numbered = list(enumerate(step["before"], 1))
        settings = parse_header(path, numbered).settings
        before = play(settings, parse_events(path, numbered[1:], settings))
        lines = [*step["before"], *(_unmerged(line, now, before, step["names"]) for line in later)]
        overwrite(path, "".join(f"{line}\n" for line in lines).encode())
        amend_header(path, date=now.date, league=now.league)
        _steps(path)[-1].unlink()


def history_of(path: Path) -> Path:
    return data_folder() / "history" / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:16]


def _unmerged(line: str, now: Record, before: Game, names: dict[str, str]) -> str:
    """Of players who had become one, a correction means the first to try in its round."""
    event = decode_event(parse_line(line), now.settings)
    played = round_flipped(before, event.at)
    likeliest = [*(attempt.player for attempt in (played.attempts if played else ())), *names]
    old = {names[player]: player for player in reversed(likeliest)}
    encoded = encode_event(renamed_event(event, old) or event)
    try:
        decode_event(encoded, before.settings)
    except InputError:
        raise _too_late() from None
    return format_line(encoded)


def _too_late() -> InputError:
    return InputError("The game has been changed since, so that cannot be undone.", cause="too_late_to_undo")


def _last_step(path: Path) -> dict[str, Any] | None:
    """None unless the record still begins as that step left it."""
    with suppress(IndexError, KeyError, OSError, TypeError, ValueError):
        step = json.loads(_steps(path)[-1].read_bytes())
        return step if step["after"] == _digest(path, _lines(path)[: step["count"]]) else None
    return None


def _steps(path: Path) -> list[Path]:
    return sorted(history_of(path).glob("*.json"))


def _lines(path: Path) -> list[str]:
    return [line for _, line in read_text(path).lines()]


def _digest(path: Path, lines: Sequence[str]) -> str:
    """Of the header, only the players matter."""
    return hashlib.sha256(json.dumps([read_header(path).settings.players, lines[1:]]).encode()).hexdigest()
