"""How a game is to be played, where its record goes, and what is remembered for the next evening."""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from referee.errors import InputError
from referee.media.files.recorder import SUFFIX
from referee.outputs import data_folder
from referee.players import check_players, typed_name
from referee.profile import Profile, read_profile, write_profile
from referee.record import Record, read_record
from referee.record.lines import decode_header, encode_header
from referee.rules import Figure, Settings, Variant, play
from referee.vision.detect.paint import Paint

#: A game that was left longer ago than this belongs to another evening.
SAME_EVENING_S = 6 * 3600


@dataclass(frozen=True)
class Plan:
    settings: Settings
    seats: Mapping[str, float] = field(default_factory=dict)
    paints: Mapping[Figure, Paint] = field(default_factory=dict)
    save_video: bool = False

    @property
    def seated(self) -> bool:
        return bool(self.seats) and set(self.seats) == set(self.settings.players)

    @property
    def has_shouts(self) -> bool:
        return self.settings.variant is not Variant.ONE

    def form(self) -> dict[str, Any]:
        """What the set-up page fills in: a record's header, and `save_video`."""
        return encode_header(Record(self.settings, seats=self.seats), Path()) | {"save_video": self.save_video}

    @classmethod
    def from_form(cls, form: Any, paints: Mapping[Figure, Paint]) -> "Plan":
        header = decode_header(form, Path())
        players = check_players({name: header.seats.get(name) for name in header.settings.players})
        for name in players:
            typed_name(name)
        if None in players.values():
            raise InputError("Nobody has a seat yet. Put a hand among the figures, or click on the picture.")
        return cls(header.settings, header.seats, paints, form.get("save_video") is True)


def video_beside(record: Path) -> Path:
    return record.with_name(record.name.removesuffix(".jsonl") + SUFFIX)


def holds_a_game(record: Path) -> bool:
    try:
        return record.is_file() and record.stat().st_size > 0
    except OSError:
        return False  # Writing it will say what is wrong.


def new_record(named: Path | None) -> Path:
    """A free name: that of the evening's first record with a number, or else the time, in the user's data folder."""
    if named is None:
        named = data_folder() / "games" / time.strftime("live-%Y-%m-%d-%H%M.jsonl")
        with suppress(OSError):
            named.parent.mkdir(parents=True, exist_ok=True)
    paths = (named.with_stem(f"{named.stem}-{number}") if number > 1 else named for number in count(1))
    return next(path for path in paths if not path.exists() and not video_beside(path).exists())


def unfinished_record() -> tuple[Path, Record] | None:
    """This evening's latest record in the data folder, if its game was begun and not finished."""
    with suppress(OSError, ValueError, InputError):
        path = max((data_folder() / "games").glob("live-*.jsonl"), key=lambda path: path.stat().st_mtime_ns)
        if time.time() - path.stat().st_mtime < SAME_EVENING_S:
            record = read_record(path)
            game = play(record.settings, record.events)
            return (path, record) if game.rounds and not game.over else None
    return None


def table_path() -> Path:
    return data_folder() / "table.json"


def remembered_table() -> Profile:
    try:
        return read_profile(table_path())
    except InputError:
        return Profile()


def remember_table(plan: Plan) -> None:
    """A table that cannot be saved is no reason to hold up the game."""
    with suppress(OSError, InputError):
        data_folder().mkdir(parents=True, exist_ok=True)
        players: dict[str, float | None] = {name: plan.seats[name] for name in plan.settings.players}
        write_profile(table_path(), Profile(players, dict(plan.paints), remembered_table().voices), voices=True)
