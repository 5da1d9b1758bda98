"""The --keep-voices option: save players' shouts from a filmed game in a table profile."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from referee.errors import InputError
from referee.media import Video
from referee.pipeline.profile import read_profile, write_profile
from referee.pipeline.voices import voices_taught
from referee.record import Record
from referee.storage import check_output

NO_PROFILE = (
    "--keep-voices needs a --profile to keep them in. Make one with "
    '`referee calibrate VIDEO --players "Ana@6,Ben@12" --save table.json`.'
)
NO_SHOUTS = "Nobody shouts in variant 1, so there is no voice to keep."
NO_SURE_SHOUT = (
    "No voice is kept, because no shout was surely a named player's. "
    "Name the players and answer the questions in `referee review`, with --keep-voices."
)


def check_profile(profile: Path | None) -> Path:
    """Check, before the long work of judging, that there is a profile and that it can be rewritten."""
    if profile is None:
        raise InputError(NO_PROFILE)
    read_profile(profile)
    check_output(profile, overwrite=True)
    return profile


def save_voices(profile: Path, video: Video, record: Record, files: Mapping[str, Path], language: str = "en") -> str:
    """Save the shouts, and return a message. The samples in `files` help to identify voices, but are not saved."""
    table = replace(read_profile(profile), players=dict.fromkeys(record.settings.players))
    for player, file in files.items():
        with suppress(InputError):  # The player may have been renamed since.
            table = table.with_voices({player: file})
    if not (learnt := voices_taught(video, record, table, language)):
        return NO_SURE_SHOUT
    write_profile(profile, read_profile(profile).with_learnt(learnt), voices=True)
    saved = " and ".join(f"{player} ({', '.join(voice)})" for player, voice in learnt.items())
    return f"Shouts of {saved} are kept in {profile}."
