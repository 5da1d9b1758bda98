"""The table profile in which an evening's players, figures and voices are kept for the next, and its rules."""

import json
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from referee.errors import InputError
from referee.pipeline.profile import Profile, read_profile, write_profile
from referee.record.lines import encode_header
from referee.record.loading import read_header
from referee.record.model import Record
from referee.rules import Settings
from referee.storage.outputs import data_folder, make_folder, write_output


def table_path() -> Path:
    return data_folder() / "table.json"


def remembered_table() -> Profile:
    try:
        return read_profile(table_path())
    except InputError:
        return Profile()


def remember_rules(settings: Settings) -> None:
    """As the header of a record."""
    make_folder(data_folder())
    write_output(data_folder() / "rules.json", json.dumps(encode_header(Record(settings), Path())).encode())


def remembered_rules(players: Iterable[str]) -> dict[str, Any]:
    """The fields of `Settings` that the set-up page shows, but for the starting scores."""
    with suppress(InputError):
        last = read_header(data_folder() / "rules.json").settings
        exempt = last.exempt.intersection(players)
        handicaps = {"exempt": exempt, "waits": {name: last.waits[name] for name in last.waits.keys() & players}}
        return {"variant": last.variant, "one_try": last.one_try, "deck_size": last.deck_size, **handicaps}
    return {}


class TableFile:
    """The profile at `path`, or else the remembered one. One that cannot be read is never written over."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        #: Where a damaged one has been put.
        self.set_aside: Path | None = None

    def change(self, change: Callable[[Profile], Profile]) -> None:
        """Raises InputError if it cannot be saved."""
        path = self._path or table_path()
        saved = self._read(path)
        if (changed := change(saved)) != saved:
            make_folder(path.parent)
            write_profile(path, changed, voices=True)

    def _read(self, path: Path) -> Profile:
        try:
            return read_profile(path)
        except InputError:
            if path.is_file():
                self.set_aside = _set_aside(path)
            elif self._path:
                raise
        return Profile()


def _set_aside(path: Path) -> Path:
    stem = f"{path.stem}-damaged-{time.strftime('%Y-%m-%d')}"
    names = (path.with_stem(f"{stem}-{number}" if number > 1 else stem) for number in count(1))
    try:
        return path.rename(next(name for name in names if not name.exists()))
    except OSError as error:
        raise InputError(f"{path} is damaged, and cannot be set aside ({error.strerror}). Move it away.") from None
