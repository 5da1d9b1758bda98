"""Stores the players, figures, voices and rules for the next game."""

import json
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from referee.errors import InputError
from referee.parsing.players import is_seat
from referee.pipeline.profile import Profile, read_profile, write_profile
from referee.record.model import Record
from referee.record.reader import read_header
from referee.record.serialisation import encode_header
from referee.rules import Reason, Settings
from referee.storage import data_folder, make_folder, write_output
from referee.voice import Voice, likeness_warnings


def table_path() -> Path:
    return data_folder() / "table.json"


def remembered_table() -> Profile:
    try:
        return read_profile(table_path())
    except InputError:
        return Profile()


def remember_rules(settings: Settings) -> None:
    """Save the rules, in the format of a record's header."""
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


class Voices:
    """Changes are saved at once in the `profile`, or else with the remembered table."""

    def __init__(
        self,
        known: Mapping[str, Voice] | None = None,
        profile: Path | None = None,
        learnt: Mapping[str, Voice] | None = None,
    ) -> None:
        self._known, self.table = Profile(voices=dict(known or {}), learnt=dict(learnt or {})), TableFile(profile)
        #: Why the last game's voices could not be saved.
        self.problem: str | None = None

    @property
    def names(self) -> list[str]:
        return self._known.voiced

    def of(self, players: Iterable[str]) -> dict[str, Voice]:
        return replace(self._known, players=dict.fromkeys(players)).players_voices

    def learnt_of(self, players: Iterable[str]) -> dict[str, Voice]:
        return replace(self._known, players=dict.fromkeys(players)).players_learnt

    def learn(self, shouts: Mapping[str, Voice]) -> None:
        """Save the shouts that a game identified. If saving fails, they are still used until the program ends.

        A player who is named by position is skipped, since somebody else may sit there next time.
        """
        shouts = {player: voice for player, voice in shouts.items() if not is_seat(player)}
        self._known, self.problem = self._known.with_learnt(shouts), None
        try:
            self.table.change(lambda saved: saved.with_learnt(shouts))
        except InputError as error:
            self.problem = f"The voices could not be kept. {error}"

    def too_alike(self, players: Iterable[str]) -> list[Reason]:
        return likeness_warnings(self.of(players))

    def change(self, name: str, voice: Voice | None) -> None:
        """Keep that player's voice, or delete it. Raises InputError, and changes nothing, if it cannot be saved."""
        self.table.change(lambda saved: _with(saved, name, voice))
        self._known = _with(self._known, name, voice)


def _with(profile: Profile, name: str, voice: Voice | None) -> Profile:
    """New samples leave the player's kept shouts as they are. Deleting a voice deletes both."""
    learnt = profile.learnt
    with suppress(InputError):  # It had none.
        profile = profile.without_voice(name)
    return replace(profile, voices=profile.voices | {name: voice}, learnt=learnt) if voice else profile
