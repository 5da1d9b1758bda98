"""The command that opens the home page, from which everything else is done."""

import re
import signal
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Annotated

import typer

from referee.errors import InputError
from referee.record import read_record
from referee.rules import Variant

from .options import (
    From,
    KeepVoices,
    Microphone,
    NoBrowser,
    Phones,
    PhonesAt,
    Players,
    Port,
    ProfileFile,
    SlowMotion,
    To,
    Voices,
    voice_files,
)
from .output import complain, console, open_page, progress_bar


def app(
    camera: Annotated[
        str, typer.Option(metavar="INDEX|URL|FILE|phone", help="What Play looks at first. The page can choose another.")
    ] = "0",
    microphone: Microphone = None,
    port: Port = None,
    no_browser: NoBrowser = False,
    phones: Phones = False,
    phones_at: PhonesAt = None,
) -> None:
    """Open the home page: play, judge a video, and look back on past games."""
    from referee.app.home import Evening
    from referee.media.devices.cameras import is_phone
    from referee.storage.outputs import data_folder
    from referee.web.phones.camera import InvitedPhone
    from referee.web.phones.viewers import Guests
    from referee.web.routes.home import app_routes
    from referee.web.server import Server

    with ExitStack() as stack:
        server, guests = stack.enter_context(Server(port)), stack.enter_context(closing(Guests(phones_at)))
        evening = Evening(camera, microphone)
        if phone := InvitedPhone(phones_at) if is_phone(camera) else None:
            evening.session.switch(stack.enter_context(closing(phone)))
        server.routes = app_routes(evening, guests)
        if phones or phones_at:
            guests.open()
        stack.enter_context(server.in_background())
        stop_on_signals(evening.session.stop)
        console().print(f"referee is at {server.url} and Ctrl+C stops it.", style="bold", soft_wrap=True)
        if phone:
            console().print(phone.announcement, soft_wrap=True)
        if guests.url:
            console().print(f"Phones watch by the QR code on that page, or at {guests.url}", soft_wrap=True)
        console().print(f"Games are kept in {data_folder()}", soft_wrap=True)
        if not no_browser:
            open_page(server.url)
        evening.run()


#: A record's first bytes: perhaps a byte-order mark and blank lines, in UTF-8 or UTF-16, then {".
RECORD_START = re.compile(rb'(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*\{[\s\0]*"')


def review(
    sources: Annotated[
        list[Path],
        typer.Argument(
            metavar="VIDEO...|RECORD", help="A recording or its chapters, a game record, or a report.", readable=False
        ),
    ],
    players: Players = None,
    profile: ProfileFile = None,
    variant: Annotated[Variant | None, typer.Option(help="The variant to judge a video by; 1 if left out.")] = None,
    voice: Voices = None,
    keep_voices: KeepVoices = False,
    record: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="The video's record: read if it exists, written if not. Without it, one is kept in your data folder.",
            readable=False,
        ),
    ] = None,
    start: From = None,
    end: To = None,
    slow_motion: SlowMotion = None,
    port: Port = None,
    no_browser: NoBrowser = False,
) -> None:
    """Step through a game in the browser, and correct its calls. A video is judged first."""
    from referee.app.judging import kept_voices
    from referee.app.judging.cache import JudgingOptions, record_for
    from referee.app.library.games import sweep_leftovers
    from referee.app.review.bug_report import is_report, open_report
    from referee.app.review.game import Ledger
    from referee.live.recording.round_clips import open_footage
    from referee.media.files.file_types import read_head
    from referee.pipeline.profile import read_profile
    from referee.pipeline.videos import open_video
    from referee.web.playback.frames import Film
    from referee.web.routes.review import review_routes
    from referee.web.server import Server

    source, slowed = sources[0], {"slow_motion": slow_motion} if slow_motion else {}
    wishes = JudgingOptions(players, profile, variant, voice_files(voice), start, end, slowed)
    if is_report(source):
        source = open_report(source)
    is_record = source.suffix.lower() == ".jsonl" or RECORD_START.match(read_head(source))
    if is_record and (record or sources[1:] or wishes != JudgingOptions(profile=profile)):
        raise InputError(
            f"{source} is a record already. Leave out --record, --players, --variant and --voice, or give a video."
            if record or players or variant or voice
            else f"{source} is a record already, and knows its video and which part of it. Give the record alone."
        )
    table = read_profile(profile) if profile else None
    keep_in = kept_voices.check_keeping(profile) if keep_voices else None
    sweep_leftovers()
    with ExitStack() as stack:
        server = stack.enter_context(Server(port))
        with progress_bar("Judging") as progress:
            path, warnings = (source, []) if is_record else record_for(sources, wishes, record, progress, complain)
        ledger = stack.enter_context(closing(Ledger(path)))
        warnings = [said for said in warnings if said not in ledger.record.warnings]
        if keep_in and ledger.record.settings.variant is Variant.ONE:
            complain(kept_voices.NO_SHOUTS)
            keep_in = None
        try:
            film = stack.enter_context(closing(Film(open_footage(path, ledger.record, [] if is_record else sources))))
            warnings += film.video.warnings
        except InputError as error:
            film = None
            warnings.append(f"{error} To name it: referee review VIDEO --record RECORD. Until then, no pictures.")
        server.routes = review_routes(ledger, film, list(dict.fromkeys(warnings)), table)
        for warning in dict.fromkeys([*ledger.record.warnings, *warnings]):
            complain(warning)
        with suppress(KeyboardInterrupt):
            console().print(f"Corrections are saved at once in {path}", soft_wrap=True)
            console().print(f"Review at {server.url} and stop with Ctrl+C.", style="bold", soft_wrap=True)
            if not no_browser:
                open_page(server.url)
            server.serve_forever()
    if keep_in:
        with open_video(path, corrected := read_record(path), [] if is_record else sources) as video:
            complain(kept_voices.keep_voices(keep_in, video, corrected, wishes.voices), "note")


def stop_on_signals(stop: Callable[[], None]) -> None:
    """On Ctrl+C, `kill` or a closed terminal. `nohup` still holds."""

    def handle(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)  # A second Ctrl+C does not wait.
        stop()

    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and (name != "SIGHUP" or signal.getsignal(signal.SIGHUP) != signal.SIG_IGN):
            signal.signal(getattr(signal, name), handle)
