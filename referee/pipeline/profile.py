"""The table profile: who sits where, what this box's figures look like, and the players' voices."""

import json
from base64 import b64decode, b64encode
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from referee.errors import InputError, wrap_os_errors
from referee.parsing.players import Players, check_players
from referee.record import fields
from referee.rules import Figure, Settings
from referee.rules.settings import normalise_name
from referee.storage import write_output
from referee.vision.detect.figure_colours import SIZES_MM, ColourModel
from referee.voice import Voice, Word, read_voice

FORMAT = 1
#: A profile is under a kilobyte, and each voice adds 400 kB at most.
MAX_BYTES = 1 << 24
REMEDY = "Correct it, or save a new one with `referee calibrate PICTURE --save FILE`."


@dataclass(frozen=True)
class Profile:
    players: Players = field(default_factory=dict)
    paints: dict[Figure, ColourModel] = field(default_factory=dict)
    voices: dict[str, Voice] = field(default_factory=dict)
    # Left out of the `repr`, which keys the cache of records: a record must still be found once more has been learnt.
    learnt: dict[str, Voice] = field(default_factory=dict, repr=False)
    """Shouts that were collected in games. Unlike `voices`, these may lack any figure's name."""

    @property
    def voiced(self) -> list[str]:
        """Everybody whose voice it holds."""
        return [*self.voices, *_without(self.learnt, self.voices)]

    def with_voices(self, files: Mapping[str, str | Path]) -> "Profile":
        """Replace these players' voice samples with those in their sound files."""
        if files and not self.players:
            raise InputError('A voice needs a player. Name the players too, as in --players "Ana@6,Ben@12".')
        names = Settings(tuple(self.players))
        added = {names.player(name): read_voice(file) for name, file in files.items()}
        if len(added) < len(files):
            raise InputError("One player is given two voice samples. Give each player one.")
        return replace(self, voices=_without(self.voices, added) | added)

    def with_learnt(self, shouts: Mapping[str, Voice]) -> "Profile":
        """Replace each player's learnt shouts of the same figures with these. Voice samples stay as they are."""
        before = _of(self.learnt, shouts)
        merged = {player: {**before.get(player, {}), **voice} for player, voice in shouts.items()}
        return replace(self, learnt=_without(self.learnt, shouts) | merged)

    def without_voice(self, name: str) -> "Profile":
        if normalise_name(name) not in map(normalise_name, self.voiced):
            raise InputError(f"The profile has no voice of {name!r}. It has {', '.join(self.voiced) or 'none'}.")
        return replace(self, voices=_without(self.voices, (name,)), learnt=_without(self.learnt, (name,)))

    @property
    def players_voices(self) -> dict[str, Voice]:
        """The voices of those who play now, under their names as players."""
        return _of(self.voices, self.players)

    @property
    def players_learnt(self) -> dict[str, Voice]:
        return _of(self.learnt, self.players)


def _of(voices: Mapping[str, Voice], players: Iterable[str]) -> dict[str, Voice]:
    by_name = {normalise_name(name): voice for name, voice in voices.items()}
    return {player: by_name[normalise_name(player)] for player in players if normalise_name(player) in by_name}


def _without(voices: Mapping[str, Voice], players: Collection[str]) -> dict[str, Voice]:
    return {name: voice for name, voice in voices.items() if normalise_name(name) not in map(normalise_name, players)}


def write_profile(path: Path, profile: Profile, voices: bool = False) -> None:
    """Voices are recordings of people, so they are written only with `voices`: never into a copy that is passed on."""
    players = [{"name": name, "seat": seat} for name, seat in profile.players.items()]
    figures = {figure: asdict(paint) for figure, paint in profile.paints.items()}
    content = {"type": "table", "format": FORMAT, "players": players, "figures": figures}
    for key, kept in ("voices", profile.voices), ("learnt", profile.learnt):
        if voices and kept:
            content[key] = {name: {f: b64encode(word.pcm).decode() for f, word in kept[name].items()} for name in kept}
    write_output(path, (json.dumps(content, indent=2, ensure_ascii=False) + "\n").encode())


def read_profile(path: Path) -> Profile:
    with wrap_os_errors(f"The table profile {path} cannot be read"), path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES >> 20} MB, too large for a table profile. Give the .json file.")
    try:
        try:
            content = json.loads(data)
        except UnicodeDecodeError:  # As older Windows editors save it.
            content = json.loads(data.decode("cp1252"))
    except (ValueError, RecursionError) as error:
        where = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(f"{path} is not a table profile: it is not valid JSON{where}. {REMEDY}") from None
    if not isinstance(content, dict) or fields.keyword(str(content.get("type"))) != "table":
        raise InputError(f'{path} is not a table profile: it lacks "type": "table". {REMEDY}')
    readers: dict[str, fields.Reader] = {"players": _players, "figures": _paints, "voices": _voices, "learnt": _learnt}
    try:
        if (version := fields.read_object(content, {"format": fields.count}, {})["format"]) != FORMAT:
            raise InputError(f"it has format {version}, and this referee reads format {FORMAT}. Upgrade referee.")
        parts = fields.read_object(content, {}, readers)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return Profile(*(parts.get(key, {}) for key in readers))


def _players(value: Any) -> Players:
    seated = fields.list_of(lambda entry: fields.read_object(entry, {"name": fields.text}, {"seat": _number}))(value)
    players = {player["name"]: player.get("seat") for player in seated}
    if len(players) < len(seated):
        raise InputError("two players have the same name. Give each a different one.")
    return check_players(players) if players else {}


def _paints(value: Any) -> dict[Figure, ColourModel]:
    paints, (low, high) = {}, SIZES_MM
    for name, entry in fields.mapping(value).items():
        required: dict[str, fields.Reader] = {"lab": fields.list_of(_number), "size_mm": _number}
        paint = ColourModel(**fields.read_object(entry, required, {"pointed": fields.flag}))
        if len(paint.lab) != 3 or not low <= paint.size_mm <= high:
            raise InputError(f"the {name} needs three Lab values and a size of {low:g} to {high:g} mm. {REMEDY}")
        paints[fields.figure(name)] = paint
    return paints


def _voices(value: Any) -> dict[str, Voice]:
    words = {figure.value: _word for figure in Figure}
    return {
        fields.text(name): {Figure(figure): word for figure, word in fields.read_object(entry, words, {}).items()}
        for name, entry in fields.mapping(value).items()
    }


def _learnt(value: Any) -> dict[str, Voice]:
    return {
        fields.text(name): {fields.figure(figure): _word(word) for figure, word in fields.mapping(entry).items()}
        for name, entry in fields.mapping(value).items()
    }


def _word(value: Any) -> Word:
    try:
        return Word(b64decode(value, validate=True))
    except (TypeError, ValueError, InputError):
        raise InputError("a voice sample is damaged. Delete that player's entry there, and record again.") from None


def _number(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1000:
        raise InputError(f"{fields.quote(value)} is not a number below 1000. Write it in digits, without quotes.")
    return float(value)
