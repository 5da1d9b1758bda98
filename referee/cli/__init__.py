"""The command line. Commands import the heavy libraries only when they run, so that --help and errors are quick."""

import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from typing import Annotated

import typer

from referee.app.doctor import explain_import_error
from referee.errors import InputError, as_input_error, remedy

from . import corrections, doctor, games, live, pages, pictures, replays, shortcut, stats
from .output import print_stderr
from .signals import on_termination
from .verbose import Verbose, print_log, with_verbose

#: The exit status after Ctrl+C, as shells and Typer give it.
INTERRUPTED = 130

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
COMMANDS: list[Callable[..., None]] = [
    *(pages.app, live.live),
    *(games.demo, games.judge, games.score),
    *(pictures.calibrate, pictures.card),
    *(replays.dispute, replays.replay),
    *(pages.review, corrections.correct, corrections.rename, stats.stats, corrections.report),
    *(doctor.doctor, shortcut.shortcut),
]
for command in COMMANDS:
    app.command()(with_verbose(command))


def _show_version(asked: bool) -> None:
    if asked:
        print(f"referee {version('referee')}")
        raise typer.Exit


@app.callback()
def _referee(
    context: typer.Context,
    verbose: Verbose = False,
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """A camera referee for Geistesblitz (Ghost Blitz, Bazar Bizarre). Start with: referee app"""
    if verbose:
        print_log(context)


def main() -> None:
    # NumPy's arrays here are tiny, so its threads would only take a core from the video decoder.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    on_termination(signal.default_int_handler)  # As on Ctrl+C, so that unfinished files are removed.
    try:
        try:
            app(prog_name="referee")
        finally:
            _flush_output()
    except ImportError as error:
        print_stderr(explain_import_error(error), "error")
        sys.exit(1)
    except Exception as error:
        if not (input_error := as_input_error(error)):
            raise
        print_stderr(str(input_error), "error")
        sys.exit(2)
    except SystemExit as stop:
        if stop.code == INTERRUPTED:
            with suppress(OSError):  # The terminal may have been closed.
                print_stderr("no unfinished file was kept.", "stopped")
        raise


def _flush_output() -> None:
    """Flush standard output now. If that failed at exit, Python would print a traceback."""
    try:
        print(end="", flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # A reader such as `head` may stop early.
            raise InputError(f"The output cannot be written ({error.strerror}). {remedy(error)}") from None
