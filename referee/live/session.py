"""An evening at one table: set-up, a game, a rematch. One thread runs it, and others hand it their commands."""

import queue
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from referee.errors import InputError
from referee.media.devices.capture import Source
from referee.rules import Game
from referee.vision.engine import open_engine

from .board import Board
from .ears import Ears
from .lobby import Lobby
from .match import Match, start_record
from .plan import Plan, new_record, remember_table, unfinished_record
from .sounds import open_sound
from .studio import Studio
from .voices import Voices
from .watch import Witness

#: The longest that a command waits while no frame comes.
PATIENCE_S = 0.05
#: A referee that is this far behind the table says so.
LATE_S = 3.0
STOPPED = "referee has stopped. Start it again, then reload this page."

Witnesses = Callable[[Plan, list[str]], Sequence[AbstractContextManager[Witness]]]
"""Who watches a game of that plan. They may add warnings to the list."""


def camera_alone(plan: Plan, warnings: list[str]) -> Sequence[AbstractContextManager[Witness]]:
    return [open_engine(plan.seats, plan.paints, warnings, plan.settings)]


class Session:
    """It begins with set-up, filled in from `plan`, unless `start` or `carry_on` is called before `run`.

    `record` names the first game's record. `show` is called with each new state, which is also on `board`.
    The `microphone`, by default the system's, is opened only for shouts.
    """

    def __init__(
        self,
        source: Source,
        plan: Plan,
        record: Path | None = None,
        overwrite: bool = False,
        show: Callable[[dict[str, Any]], None] = lambda _: None,
        witnesses: Witnesses = camera_alone,
        voices: Voices | None = None,
        microphone: int | str | None = None,
    ) -> None:
        self.source, self.board = source, Board()
        self.voices, self._microphone = voices or Voices(), microphone
        self._studio = Studio(self.voices, microphone, source)
        self.match: Match | None = None
        #: The last game that was closed.
        self.result: Game | None = None
        self.games = 0
        self._plan, self._record, self._overwrite = plan, record, overwrite
        self._show, self._witnesses = show, witnesses
        self._lobby = Lobby(plan.paints)
        #: A game of this evening that could be carried on, and where its record is.
        self.unfinished = None if record else unfinished_record()
        self._warnings: list[str] = []
        self._voice_warnings = ""
        self._commands: queue.SimpleQueue[tuple[Callable[[], None], Future[None]]] = queue.SimpleQueue()
        self._stopping = self._stopped = False
        self._door = threading.Lock()
        self._time = 0.0

    @property
    def lag(self) -> float:
        """How many seconds the referee is behind the table."""
        return max(self.source.now - self._time, 0.0)

    def run(self) -> None:
        """Until `stop` is called, or a file ends. During set-up a file repeats for as long as a page is open."""
        try:
            self._post()
            while not self._stopping:
                if self.source.ended:
                    if self.match or not (self.source.path and self.board.watched):
                        break
                    self.source.rewind()
                self._step()
                self._post()
                self._obey()
        finally:
            self._shut()

    def stop(self) -> None:
        """Any thread or a signal handler may call this."""
        self._stopping = True

    def do(self, command: Callable[[], None]) -> None:
        """From another thread, run one of the methods below between two frames. It raises what that raises."""
        done: Future[None] = Future()
        with self._door:
            if self._stopped:
                raise InputError(STOPPED)
            self._commands.put((command, done))
        done.result()

    def start(self, plan: Plan) -> None:
        """Begin a new game in a new record."""
        named = None if self.games else self._record
        path = named or new_record(self._record)
        start_record(path, plan, self.source.path, self._overwrite and named is not None)
        self.carry_on(path, plan)

    def carry_on(self, path: Path, plan: Plan) -> None:
        """Play the game in that record."""
        self._studio.close()
        if self.match and self.match.ears:
            self.match.ears.close()  # Some microphones cannot be opened twice.
        players = plan.settings.players
        sound = open_sound(self.source, self._microphone) if plan.has_shouts else None
        self._voice_warnings = " ".join(self.voices.warnings(players)) if sound and not sound.absent else ""
        ears = Ears(sound, self.voices.of(players), players) if sound else None
        match = Match(path, plan, self.source.path, lambda: self._witnesses(plan, self._warnings), ears)
        try:
            self._close_match()
        finally:
            self.match, self._plan, self.unfinished = match, plan, None
            self.games += 1
            self.source.rewind(match.judged_until)

    def start_from(self, form: Any) -> None:
        self._expect(playing=False)
        plan = Plan.from_form(form, self._lobby.paints)
        self.start(plan)
        remember_table(plan)

    def continue_last(self) -> None:
        if self.unfinished is None:
            raise InputError("There is no unfinished game to continue. Start a new one.")
        path, record = self.unfinished
        self.carry_on(path, Plan(record.settings, record.seats, self._lobby.paints))

    def rematch(self) -> None:
        if self.playing().phase != "end":
            raise InputError("This game is still being played. End it first.")
        self.start(replace(self._plan, settings=replace(self._plan.settings, starting_scores={})))

    def set_up(self) -> None:
        """Close the game, and go back to choosing players and rules."""
        self._plan = replace(self._plan, settings=replace(self._plan.settings, starting_scores={}))
        self._lobby = Lobby(self._plan.paints)
        self._close_match()

    def pause(self) -> None:
        self.playing().paused = True
        self.playing().interrupt()

    def switch(self, source: Source) -> None:
        """Use another camera. The caller closes the one that is left over."""
        self._expect(playing=False)
        self.source, self._lobby, self._time = source, Lobby(self._plan.paints), 0.0
        self._studio.switch(source)

    def studio(self) -> Studio:
        self._expect(playing=False)
        return self._studio

    def playing(self) -> Match:
        self._expect(playing=True)
        assert self.match
        return self.match

    def _expect(self, playing: bool) -> None:
        if playing != (self.match is not None):
            raise InputError("No game is being played. Start one." if playing else "A game has begun. End it first.")

    def _step(self) -> None:
        if self.match:
            self.match.book.follow()
            self.match.prepare()
        self._studio.step()
        frame = self.source.next(PATIENCE_S)
        if frame is None:
            if self.match and self.source.lost:
                self.match.interrupt()
            return
        if self.match:
            self.match.feed(frame)
        elif frame is self.source.latest:
            self._lobby.feed(frame, self.source.frame_rate)
        self._time = frame.time

    def _obey(self) -> None:
        while not self._commands.empty():
            command, done = self._commands.get()
            try:
                command()
            except Exception as error:
                done.set_exception(error)
            else:
                self._post()
                done.set_result(None)

    def _post(self, stopped: bool = False) -> None:
        match = self.match
        troubles = {
            "camera": self.source.lost,
            "record": match and match.book.trouble,
            "video": match and match.footage.trouble,
            "microphone": match and match.ears and match.phase == "play" and match.ears.sound.trouble,
            "voices": match and not match.book.game.rounds and self._voice_warnings,
            "late": self.lag > LATE_S and "This computer is falling behind. Close other programs, and plug it in.",
            "engine": self._warnings and self._warnings[-1],
        }
        state = {
            "phase": match.phase if match else "setup",
            "stopped": stopped,
            "troubles": {kind: message for kind, message in troubles.items() if message and not stopped},
            **(match.state() | {"record": str(match.book.path)} if match else {"setup": self._setup_state()}),
        }
        if self.board.post(state):
            self._show(state)

    def _setup_state(self) -> dict[str, Any]:
        unfinished = self.unfinished and list(self.unfinished[1].settings.players)
        extras = {"camera": self.source.name, "is_file": bool(self.source.path), "unfinished": unfinished}
        return self._lobby.state() | self._studio.state() | extras | {"form": self._plan.form()}

    def _close_match(self) -> None:
        if match := self.match:
            self.match = None
            try:
                match.close()
            finally:
                self.result = match.book.game
            if not self._record and not (self.result.rounds or self.result.voided or match.video):
                with suppress(OSError):  # Nobody asked for this record, and it holds no round.
                    match.book.path.unlink()

    def _shut(self) -> None:
        with self._door:
            self._stopped = True
        while not self._commands.empty():
            self._commands.get()[1].set_exception(InputError(STOPPED))
        try:
            if self.match:
                self.match.end()
            self._post(stopped=True)
        finally:
            self.source.close()
            self._studio.close()
            self._close_match()
