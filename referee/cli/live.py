"""The command that referees a live game."""

import time
from contextlib import ExitStack, closing
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from referee.errors import InputError
from referee.parsing.players import EXAMPLE
from referee.record import check_writable, report

from . import options
from .output import print_json, print_line, print_stderr, print_warnings
from .scoreboard import Scoreboard
from .signals import stop_on_signals

if TYPE_CHECKING:
    from referee.live.session import Session

#: An open page gets this long to fetch the last verdict before the command ends.
LAST_POLL_S = 0.5


class Speech(StrEnum):
    SHORT = "short"
    LONG = "long"
    OFF = "off"


def live(
    camera: options.Camera = None,
    players: Annotated[
        str | None,
        typer.Option(metavar=EXAMPLE, help="Each player's clock position in the picture; 12 is up. Skips set-up."),
    ] = None,
    profile: options.ProfileFile = None,
    voice: options.Voices = None,
    keep_voices: options.KeepVoices = False,
    microphone: options.Microphone = None,
    record: Annotated[Path | None, options.file_option("The game record. A game already in it is resumed.")] = None,
    save_video: Annotated[bool, typer.Option("--save-video", help="Save the video beside the record.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the record with a new game.")] = False,
    list_cameras: Annotated[bool, typer.Option("--list-cameras", help="List the cameras, and exit.")] = False,
    as_json: options.AsJson = False,
    variant: options.OptionalVariant = None,
    one_try: options.OneTry = False,
    cards: options.Cards = None,
    scores: options.Scores = None,
    no_penalties: options.NoPenalties = None,
    close_after: options.CloseAfter = None,
    waits: options.Waits = None,
    language: Annotated[
        options.Language | None, options.option(options.PAGE, "The page's language. Default: the browser's.")
    ] = None,
    speech: Annotated[Speech | None, options.option(options.PAGE, "How much is said aloud. Default: short.")] = None,
    port: options.Port = None,
    no_browser: options.NoBrowser = False,
    phones: options.Phones = False,
    phones_at: options.PhonesAt = None,
) -> None:
    """Referee a live game, with a scoreboard in the browser, spoken calls and a record of every round."""
    from referee.app.judging.video import UNUSED_VOICES
    from referee.app.library.games import delete_partial_files
    from referee.app.play import load_voices, new_plan, open_camera, resumed_plan
    from referee.live.session import Session
    from referee.live.setup.plan import holds_a_game
    from referee.media.devices.cameras import is_phone
    from referee.web.phones.camera import InvitedPhone
    from referee.web.phones.viewers import Guests, invite
    from referee.web.routes.live import live_routes, scoreboard_routes
    from referee.web.server import Server

    from .browser import open_page

    if list_cameras:
        _print_cameras(as_json)
        return
    rules = options.house_rules(one_try, cards, scores, no_penalties, close_after, waits)
    rules |= {"variant": variant} if variant else {}
    resumed = record if record and holds_a_game(record) and not overwrite else None
    if record:
        check_writable(record, overwrite=True, video=Path(camera) if camera and "://" not in camera else None)
    arguments = players, profile, rules, print_stderr
    plan = resumed_plan(resumed, *arguments) if resumed else new_plan(*arguments)
    plan = replace(plan, save_video=save_video, keep_voices=keep_voices)
    delete_partial_files()
    scoreboard = Scoreboard(as_json)
    with ExitStack() as stack:
        server = stack.enter_context(Server(port))
        guests = stack.enter_context(closing(Guests(invite(phones_at).address))) if phones or phones_at else None
        skips_setup = bool(resumed or (players and plan.seated))
        phone = InvitedPhone(phones_at) if is_phone(camera) else None
        source = phone or open_camera(camera, skips_setup, print_stderr)
        stack.callback(source.close)
        if save_video and source.path:
            print_stderr(f"{source.path} is the game's video already, so no other is saved.")
        if (voice or keep_voices) and skips_setup and not plan.has_shouts:
            print_stderr(UNUSED_VOICES)
        # A file with its seats depends on nothing but the command line, as it does for `judge`.
        named = plan.settings.players if players or resumed else ()
        voices = load_voices(options.voice_files(voice), profile, named, remembered=not (source.path and skips_setup))
        session = Session(source, plan, record, overwrite, scoreboard.update, voices=voices, microphone=microphone)
        if resumed:
            session.resume(resumed, plan)
        elif skips_setup:
            if session.unfinished and not source.path:
                last = session.unfinished[0].path
                print_stderr(f"This is a new game. To carry on the last one instead, give --record {last}")
            session.start(plan)
        about = {"language": language, "speech": speech}
        if guests:
            guests.routes = scoreboard_routes(session, {"language": language})
            guests.open()
        table = live_routes(session, about, guests.url if guests else None, phones_at=phones_at)
        server.routes = {**table, **(guests.host_routes() if guests else {})}
        stack.enter_context(server.in_background())
        scoreboard.print("verdict", f"The scoreboard is at {server.url} and Ctrl+C stops it.")
        if phone:
            scoreboard.print("verdict", phone.announcement)
        if guests:
            scoreboard.print("note", f"Phones watch by the QR code on that page, or at {guests.url}")
        if not no_browser:
            open_page(server)
        stop_on_signals(session.stop)
        session.run()
        if session.states.watched:
            time.sleep(LAST_POLL_S)
    _print_result(session, record if not resumed else None, as_json)


def _print_result(session: "Session", new_record: Path | None, as_json: bool) -> None:
    game, source = session.result, session.source
    print_warnings(source.warnings)
    if session.voices.problem:
        print_stderr(session.voices.problem)
    if game is None:
        print_stderr(f"No game was started. Seat the players on the page, or give --players {EXAMPLE}.")
    elif source.path and source.ended and not (game.rounds or game.voided):
        if new_record and session.games == 1:
            new_record.unlink(missing_ok=True)
        remedy = "Check the picture with `referee calibrate`."
        raise InputError(f"{source.path} shows no game: no card is seen to be flipped. {remedy}")
    if as_json:
        print_json(game and report(game) | {"warnings": list(source.warnings)})


def _print_cameras(as_json: bool) -> None:
    from referee.media.devices.cameras import OTHER_SOURCES, list_cameras

    names = [camera.name for camera in list_cameras()]
    if as_json:
        print_json(names)
    else:
        lines = "\n".join(f"{number}  {name}" for number, name in enumerate(names))
        print_line(lines or f"No camera was found. Plug one in, {OTHER_SOURCES}.")
