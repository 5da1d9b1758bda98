"""From what a person asks for to the plan of a live game, and to the players' voices."""

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from referee.app.library.games import record_of
from referee.errors import InputError
from referee.live.game.unfinished import Unfinished
from referee.live.inputs import NoCamera
from referee.live.session import Session
from referee.live.setup.plan import Plan
from referee.live.setup.profile import Voices, remembered_rules, remembered_table
from referee.media.devices.cameras import find_camera, is_url
from referee.media.devices.capture import Capture, Playback, Source, open_source
from referee.parsing.players import EXAMPLE, parse_players
from referee.pipeline.profile import Profile, read_profile
from referee.record import find_video, read_record
from referee.rules import Settings
from referee.vision.detect.locator import FRAME_RATE

FIRST_CAMERA = "0"

Warn = Callable[[str], None]


def new_plan(players: str | None, profile: Path | None, rules: dict[str, Any], warn: Warn) -> Plan:
    named = None if players is None else parse_players(players)
    seated = named and None not in named.values()
    # With seats given, a game depends on nothing but the command line, as it does for `judge`.
    table = read_profile(profile) if profile else Profile() if seated else remembered_table()
    chosen = table.players if named is None else named if seated else {name: table.players.get(name) for name in named}
    seats = {name: hour for name, hour in chosen.items() if hour is not None}
    if named and len(seats) < len(named):
        warn(f"Not every player has a seat, so set-up comes first. To skip it, give seats as in {EXAMPLE}.")
    if named is None and not profile:  # Then set-up comes first, and shows them.
        rules = remembered_rules(chosen) | rules
    return Plan(Settings(tuple(chosen), **rules), seats, table.paints)


def resumed_plan(path: Path, players: str | None, profile: Path | None, rules: dict[str, Any], warn: Warn) -> Plan:
    saved, table = read_record(path), read_profile(profile) if profile else Profile()
    for warning in saved.warnings:
        warn(warning)
    settings, named = saved.settings, table.players if players is None else parse_players(players)
    remedy = "To start a new game, choose another --record or add --overwrite."
    if named and set(named) != set(settings.players):
        raise InputError(f"{path} holds a game of {', '.join(settings.players)}, not of these players. {remedy}")
    if replace(settings, **rules) != settings:
        raise InputError(f"{path} holds a game with other rules. Leave them out to carry it on. {remedy}")
    plan = Plan(settings, {**saved.seats, **{n: hour for n, hour in named.items() if hour is not None}}, table.paints)
    if not plan.seated:
        raise InputError(f"{path} does not say where its players sit. Give --players, as in {EXAMPLE}.")
    return plan


def first_source(camera: str | None, at_once: bool, warn: Warn) -> Source:
    """If no camera was named and set-up comes first, the lack of one is no error: the page offers others."""
    try:
        return open_source(camera or FIRST_CAMERA, FRAME_RATE)
    except InputError as error:
        if camera is not None or at_once:
            raise
        warn(f"{error} The page offers other sources too.")
        return NoCamera(FIRST_CAMERA)


def table_voices(files: dict[str, Path], profile: Path | None, players: tuple[str, ...], remembered: bool) -> Voices:
    """The voices in the files, before those in the profile, or else the `remembered` ones. No file's is saved."""
    table = read_profile(profile) if profile else remembered_table() if remembered else Profile()
    table = replace(table, players=dict.fromkeys(players or files)).with_voices(files)
    return Voices(table.voices, profile, table.learnt)


#: A game that has ended is put away once no page has shown it for this long.
LEFT_S = 300


class Cameras:
    """Any thread but the session's may use it."""

    def __init__(self, session: Session) -> None:
        self._session, self._lock = session, threading.RLock()
        #: The source that was opened here, and the camera to go back to once it has been turned off.
        self._opened: tuple[Source, str] | None = None

    def wake(self) -> str | None:
        """Turn on the camera that is off, or return why it cannot be had."""
        with self._lock:
            if isinstance(off := self._session.source, NoCamera):
                try:
                    self._use(open_source(off.wanted, FRAME_RATE), off.wanted)
                except InputError as error:
                    return str(error)
        return None

    def use_camera(self, wanted: str) -> None:
        """By its number or its stream's address. A page may name no file."""
        wanted = wanted.strip()
        camera = find_camera(wanted) if wanted.isdecimal() or is_url(wanted) else None
        if camera is None:
            raise InputError(
                "That is not a stream's address. Copy it from the camera app, with its http:// or rtsp://.",
                cause="not_a_stream",
            )
        try:
            source = Capture(camera, FRAME_RATE)
        except InputError as error:
            raise InputError(str(error), cause="no_pictures", camera=camera.name) from None
        self._use(source, wanted)

    def use_phone(self, phone: Source) -> None:
        """It is never turned off, since its link would expire."""
        self._use(phone, None)

    def use_file(self, path: Path) -> None:
        with self._lock:
            off = self._session.source
            camera = off.wanted if isinstance(off, NoCamera) else self._opened and self._opened[1]
            self._use(Playback(path, FRAME_RATE), camera or FIRST_CAMERA)

    def carry_on(self, id: str | None, seats: Mapping[str, float] | None = None, sure: bool = False) -> None:
        """Play on in that game, or else in the last one that was cut off. One that was a file's gets its file back."""
        session = self._session
        if not (id or session.unfinished):
            raise InputError("There is no unfinished game to continue. Start a new one.")
        offered = (game.path for game in session.unfinished if id in (None, game.path.stem))
        game = Unfinished.read(next(offered, None) or record_of(id or ""))
        if game.record.video and game.record.video.fingerprint and not session.match:
            with suppress(InputError):  # Then it goes on at the table.
                self.use_file(find_video(game.path, game.record))
        session.do(lambda: session.continue_with(game, seats, sure))

    def rest(self) -> None:
        """Turn the camera off if no game is being played and no page is open."""
        session = self._session
        with self._lock, suppress(InputError):  # A game may begin meanwhile.
            if session.board.state.get("phase") == "end" and session.board.unwatched_s > LEFT_S:
                session.do(session.set_up)
            if self._opened and self._opened[0] is session.source and not (session.match or session.board.watched):
                session.do(lambda: session.studio().close())
                self._use(NoCamera(self._opened[1]), None)

    def _use(self, new: Source, wanted: str | None) -> None:
        session = self._session
        with self._lock:
            old = session.source
            try:
                session.do(lambda: session.switch(new))
                self._opened = (new, wanted) if wanted else None
            finally:
                (old if session.source is new else new).close()
