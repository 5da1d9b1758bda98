"""The command that opens one game for review in the browser."""

import re
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Annotated

import typer

from referee.errors import InputError
from referee.record import read_record
from referee.rules import Variant

from .options import From, KeepVoices, NoBrowser, Players, Port, ProfileFile, SlowMotion, To, Voices, voice_files
from .output import complain, console, open_page, progress_bar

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
    from referee.app import kept_voices
    from referee.app.feedback import is_report, open_report
    from referee.app.ledger import Ledger
    from referee.app.leftovers import sweep_leftovers
    from referee.app.reviewing import JudgingOptions, record_for
    from referee.live.kept_video import open_footage
    from referee.media.files.signatures import read_head
    from referee.pipeline.profile import read_profile
    from referee.pipeline.videos import open_video
    from referee.web.reels import Film
    from referee.web.review_routes import review_routes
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
