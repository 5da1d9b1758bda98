"""The command that referees a table as it plays."""

import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from referee.errors import InputError
from referee.parsing.players import EXAMPLE
from referee.record import check_writable, report
from referee.rules import Variant

from .options import (
    PAGE,
    RULES,
    AsJson,
    Cards,
    CloseAfter,
    KeepVoices,
    Language,
    Microphone,
    NoBrowser,
    NoPenalties,
    OneTry,
    Phones,
    PhonesAt,
    Port,
    ProfileFile,
    Scores,
    Voices,
    Waits,
    house_rules,
    option,
    voice_files,
)
from .output import complain, console, open_page, print_json
from .pages import stop_on_signals

if TYPE_CHECKING:
    from referee.live.session import Session

#: An open page gets this long to fetch the last verdict before the command ends.
LAST_WORD_S = 0.5
STYLES = {"verdict": "bold", "ask": "yellow", "note": None}


class Speaking(StrEnum):
    SHORT = "short"
    LONG = "long"
    OFF = "off"


def live(
    camera: Annotated[
        str | None,
        typer.Option(
            metavar="INDEX|URL|FILE|phone",
            help="A camera's number or name, a stream, a video, or any phone; 0 if left out.",
        ),
    ] = None,
    players: Annotated[
        str | None,
        typer.Option(metavar=EXAMPLE, help="Each player's clock position in the picture; 12 is up. Skips set-up."),
    ] = None,
    profile: ProfileFile = None,
    voice: Voices = None,
    keep_voices: KeepVoices = False,
    microphone: Microphone = None,
    record: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The game record. A game that it holds is carried on.", readable=False),
    ] = None,
    save_video: Annotated[bool, typer.Option("--save-video", help="Save the video beside the record.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the record with a new game.")] = False,
    list_cameras: Annotated[bool, typer.Option("--list-cameras", help="Name the cameras, and stop.")] = False,
    as_json: AsJson = False,
    variant: Annotated[Variant | None, option(RULES, "1 if left out.")] = None,
    one_try: OneTry = False,
    cards: Cards = None,
    scores: Scores = None,
    no_penalties: NoPenalties = None,
    close_after: CloseAfter = None,
    waits: Waits = None,
    language: Annotated[Language | None, option(PAGE, "Of the page and its voice; the browser's if left out.")] = None,
    speech: Annotated[Speaking | None, option(PAGE, "How much the voice says; short if left out.")] = None,
    port: Port = None,
    no_browser: NoBrowser = False,
    phones: Phones = False,
    phones_at: PhonesAt = None,
) -> None:
    """Referee a table: a scoreboard in the browser, a voice, and a record of every round."""
    from referee.app.judging.video import UNUSED_VOICES
    from referee.app.library.games import sweep_leftovers
    from referee.app.play import first_source, new_plan, resumed_plan, table_voices
    from referee.live.session import Session
    from referee.live.setup.plan import holds_a_game
    from referee.media.devices.cameras import is_phone
    from referee.web.phones.camera import InvitedPhone
    from referee.web.phones.viewers import Guests, invite
    from referee.web.routes.live import live_routes, scoreboard_routes
    from referee.web.server import Server

    if list_cameras:
        _print_cameras(as_json)
        return
    rules = house_rules(one_try, cards, scores, no_penalties, close_after, waits) | (
        {"variant": variant} if variant else {}
    )
    resumed = record if record and holds_a_game(record) and not overwrite else None
    if record:
        check_writable(record, overwrite=True, video=Path(camera) if camera and "://" not in camera else None)
    asked = players, profile, rules, complain
    plan = resumed_plan(resumed, *asked) if resumed else new_plan(*asked)
    plan = replace(plan, save_video=save_video, keep_voices=keep_voices)
    sweep_leftovers()
    say = _printer(as_json)
    with ExitStack() as stack:
        server = stack.enter_context(Server(port))
        guests = stack.enter_context(closing(Guests(invite(phones_at).address))) if phones or phones_at else None
        at_once = bool(resumed or (players and plan.seated))
        phone = InvitedPhone(phones_at) if is_phone(camera) else None
        source = phone or first_source(camera, at_once, complain)
        stack.callback(source.close)
        if save_video and source.path:
            complain(f"{source.path} is the game's video already, so no other is saved.")
        if (voice or keep_voices) and at_once and not plan.has_shouts:
            complain(UNUSED_VOICES)
        # A file with its seats depends on nothing but the command line, as it does for `judge`.
        named = plan.settings.players if players or resumed else ()
        voices = table_voices(voice_files(voice), profile, named, remembered=not (source.path and at_once))
        session = Session(source, plan, record, overwrite, _reporter(say), voices=voices, microphone=microphone)
        if resumed:
            session.resume(resumed, plan)
        elif at_once:
            if session.unfinished and not source.path:
                complain(
                    f"This is a new game. To carry on the last one instead, give --record {session.unfinished[0].path}"
                )
            session.start(plan)
        about = {"language": language, "speech": speech}
        if guests:
            guests.routes = scoreboard_routes(session, {"language": language})
            guests.open()
        table = live_routes(session, about, guests.url if guests else None, phones_at=phones_at)
        server.routes = {**table, **(guests.host_routes() if guests else {})}
        stack.enter_context(server.in_background())
        say("verdict", f"The scoreboard is at {server.url} and Ctrl+C stops it.")
        if phone:
            say("verdict", phone.announcement)
        if guests:
            say("note", f"Phones watch by the QR code on that page, or at {guests.url}")
        if not no_browser:
            open_page(server.url)
        _run(session)
    _conclude(session, record if not resumed else None, as_json)


def _run(session: "Session") -> None:
    stop_on_signals(session.stop)
    session.run()
    if session.board.watched:
        time.sleep(LAST_WORD_S)


def _conclude(session: "Session", new_record: Path | None, as_json: bool) -> None:
    game, source = session.result, session.source
    for warning in source.warnings:
        complain(warning)
    if session.voices.trouble:
        complain(session.voices.trouble)
    if game is None:
        complain(f"No game was started. Seat the players on the page, or give --players {EXAMPLE}.")
    elif source.path and source.ended and not (game.rounds or game.voided):
        if new_record and session.games == 1:
            new_record.unlink(missing_ok=True)
        raise InputError(
            f"{source.path} shows no game: no card is seen to be flipped. Check the picture with `referee calibrate`."
        )
    if as_json:
        print_json(game and report(game) | {"warnings": list(source.warnings)})


def _print_cameras(as_json: bool) -> None:
    from referee.media.devices.cameras import OTHER_SOURCES, list_cameras

    names = [camera.name for camera in list_cameras()]
    if as_json:
        print_json(names)
    else:
        lines = "\n".join(f"{number}  {name}" for number, name in enumerate(names))
        console().print(lines or f"No camera was found. Plug one in, {OTHER_SOURCES}.", soft_wrap=True)


def _printer(as_json: bool) -> Callable[[str, str], None]:
    out = console()
    out.file = sys.stderr if as_json else sys.stdout

    def say(kind: str, line: str) -> None:
        with suppress(OSError):  # The game goes on without a terminal.
            out.print(line, style=STYLES[kind], soft_wrap=True)

    return say


def _reporter(say: Callable[[str, str], None]) -> Callable[[dict[str, Any]], None]:
    from referee.cli.scoreboard import news

    before: dict[str, Any] = {}

    def show(state: dict[str, Any]) -> None:
        nonlocal before
        for kind, line in news(before, state):
            say(kind, line)
        before = state

    return show
