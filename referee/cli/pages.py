"""The commands that serve the home page and the review page."""

import re
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Annotated

from referee.errors import InputError
from referee.record import read_record
from referee.rules import Variant

from . import options
from .output import print_line, print_stderr, print_warnings, progress_bar
from .signals import stop_on_signals

#: A record's first bytes: perhaps a byte-order mark and blank lines, in UTF-8 or UTF-16, then {".
RECORD_START = re.compile(rb'(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*\{[\s\0]*"')


def app(
    camera: options.Camera = None,
    microphone: options.Microphone = None,
    port: options.Port = None,
    no_browser: options.NoBrowser = False,
    phones: options.Phones = False,
    phones_at: options.PhonesAt = None,
) -> None:
    """Open the home page: play, judge a video, and review past games."""
    from referee.app.cameras import DEFAULT_CAMERA
    from referee.app.home import Home
    from referee.media.devices.cameras import is_phone
    from referee.storage import data_folder
    from referee.web.phones.camera import InvitedPhone
    from referee.web.phones.viewers import Guests
    from referee.web.routes.home import app_routes
    from referee.web.server import Server

    from .browser import open_page

    with ExitStack() as stack:
        server, guests = stack.enter_context(Server(port)), stack.enter_context(closing(Guests(phones_at)))
        home = Home(camera or DEFAULT_CAMERA, microphone)
        if phone := InvitedPhone(phones_at) if is_phone(camera) else None:
            home.session.switch(stack.enter_context(closing(phone)))
        server.routes = app_routes(home, guests)
        if phones or phones_at:
            guests.open()
        stack.enter_context(server.in_background())
        stop_on_signals(home.session.stop)
        print_line(f"referee is at {server.url} and Ctrl+C stops it.", "bold")
        if phone:
            print_line(phone.announcement)
        if guests.url:
            print_line(f"Phones watch by the QR code on that page, or at {guests.url}")
        print_line(f"Games are kept in {data_folder()}")
        if not no_browser:
            open_page(server)
        home.run()


def review(
    sources: Annotated[list[Path], options.file_argument("VIDEO...|RECORD", "A video, a game record or a report.")],
    players: options.Players = None,
    profile: options.ProfileFile = None,
    variant: options.OptionalVariant = None,
    voice: options.Voices = None,
    keep_voices: options.KeepVoices = False,
    record: Annotated[
        Path | None, options.file_option("The video's record, which is made if missing. Default: in the data folder.")
    ] = None,
    start: options.From = None,
    end: options.To = None,
    slow_motion: options.SlowMotion = None,
    port: options.Port = None,
    no_browser: options.NoBrowser = False,
) -> None:
    """Step through a game in the browser, and correct its calls. A video is judged first."""
    from referee.app.judging.cache import JudgingOptions, find_or_judge
    from referee.app.judging.keep_voices import NO_SHOUTS, check_profile, save_voices
    from referee.app.library.games import delete_partial_files
    from referee.app.review.bug_report import is_report, open_report
    from referee.app.review.game import ReviewedGame
    from referee.live.recording.round_clips import open_footage
    from referee.media.files.container import read_head
    from referee.pipeline.profile import read_profile
    from referee.pipeline.videos import open_video
    from referee.web.playback import ChunkedVideo
    from referee.web.routes.review import review_routes
    from referee.web.server import Server

    from .browser import open_page

    source, slowed = sources[0], {"slow_motion": slow_motion} if slow_motion else {}
    chosen = JudgingOptions(players, profile, variant, options.voice_files(voice), start, end, slowed)
    if is_report(source):
        source = open_report(source)
    is_record = source.suffix.lower() == ".jsonl" or RECORD_START.match(read_head(source))
    if is_record and (record or sources[1:] or chosen != JudgingOptions(profile=profile)):
        raise InputError(
            f"{source} is a record already. Leave out --record, --players, --variant and --voice, or give a video."
            if record or players or variant or voice
            else f"{source} is a record already, and knows its video and which part of it. Give the record alone."
        )
    videos = [] if is_record else sources
    table = read_profile(profile) if profile else None
    voice_profile = check_profile(profile) if keep_voices else None
    delete_partial_files()
    with ExitStack() as stack:
        server = stack.enter_context(Server(port))
        with progress_bar("Judging") as progress:
            path, warnings = find_or_judge(videos, chosen, record, progress, print_stderr) if videos else (source, [])
        game = stack.enter_context(closing(ReviewedGame(path)))
        warnings = [warning for warning in warnings if warning not in game.record.warnings]
        if voice_profile and game.record.settings.variant is Variant.ONE:
            print_stderr(NO_SHOUTS)
            voice_profile = None
        try:
            film = stack.enter_context(closing(ChunkedVideo(open_footage(path, game.record, videos))))
            warnings += film.video.warnings
        except InputError as error:
            film = None
            warnings.append(f"{error} To name it: referee review VIDEO --record RECORD. Until then, no pictures.")
        server.routes = review_routes(game, film, list(dict.fromkeys(warnings)), table)
        print_warnings(dict.fromkeys([*game.record.warnings, *warnings]))
        with suppress(KeyboardInterrupt):
            print_line(f"Corrections are saved at once in {path}")
            print_line(f"Review at {server.url} and stop with Ctrl+C.", "bold")
            if not no_browser:
                open_page(server)
            server.serve_forever()
    if voice_profile:
        with open_video(path, corrected := read_record(path), videos) as video:
            print_stderr(save_voices(voice_profile, video, corrected, chosen.voices), "note")
