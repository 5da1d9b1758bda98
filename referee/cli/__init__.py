"""The command line. Each command imports what it needs when it runs, so that --help and errors come at once."""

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
from .output import complain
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
    _unwind_when_terminated()
    try:
        try:
            app(prog_name="referee")
        finally:
            _flush_output()
    except ImportError as error:
        complain(explain_import_error(error), "error")
        sys.exit(1)
    except Exception as error:
        if not (refusal := as_input_error(error)):
            raise
        complain(str(refusal), "error")
        sys.exit(2)
    except SystemExit as ending:
        if ending.code == INTERRUPTED:
            with suppress(OSError):  # The terminal may be what has gone.
                complain("no unfinished file was kept.", "stopped")
        raise


def _flush_output() -> None:
    """Now, as Python would report a failure at its exit with a traceback."""
    try:
        print(end="", flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # Whoever reads has had enough, as `head` does.
            raise InputError(f"The output cannot be written ({error.strerror}). {remedy(error)}") from None


def _unwind_when_terminated() -> None:
    """End on `kill` or a closed terminal as on Ctrl+C, so that unfinished files are removed. `nohup` still holds."""
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
