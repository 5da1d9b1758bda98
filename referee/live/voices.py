"""The players' voices at this table, and the profile that they are kept in."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from referee.errors import InputError
from referee.parsing.players import is_seat
from referee.pipeline.profile import Profile
from referee.rules import Reason
from referee.voice import Voice, likeness_warnings

from .remembered import TableFile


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
        self.trouble: str | None = None

    @property
    def names(self) -> list[str]:
        return self._known.voiced

    def of(self, players: Iterable[str]) -> dict[str, Voice]:
        return replace(self._known, players=dict.fromkeys(players)).players_voices

    def learnt_of(self, players: Iterable[str]) -> dict[str, Voice]:
        return replace(self._known, players=dict.fromkeys(players)).players_learnt

    def learn(self, shouts: Mapping[str, Voice]) -> None:
        """Keep what a game has taught. If it cannot be saved, it still serves this evening.

        A player who is named by position keeps nothing, since somebody else will sit there next time.
        """
        shouts = {player: voice for player, voice in shouts.items() if not is_seat(player)}
        self._known, self.trouble = self._known.with_learnt(shouts), None
        try:
            self.table.change(lambda saved: saved.with_learnt(shouts))
        except InputError as error:
            self.trouble = f"The voices could not be kept. {error}"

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
