"""The --verbose option, which every command has."""

import inspect
import logging
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from .output import print_stderr

Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="Explain each call on standard error.")]


class _Printer(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print_stderr(self.format(record), record.levelname.lower())


def print_log(context: typer.Context) -> None:
    """Print the log on standard error until the command ends."""
    log = logging.getLogger("referee")
    if not any(isinstance(handler, _Printer) for handler in log.handlers):
        printer, level = _Printer(), log.level
        log.addHandler(printer)
        log.setLevel(logging.DEBUG)
        context.call_on_close(lambda: log.removeHandler(printer))
        context.call_on_close(lambda: log.setLevel(level))


def with_verbose(command: Callable[..., None]) -> Callable[..., None]:
    """Add --verbose to a command's signature, from which Typer reads its options."""

    @wraps(command)
    def run(context: typer.Context, verbose: bool, **options: Any) -> None:
        if verbose:
            print_log(context)
        command(**options)

    signature, keyword = inspect.signature(command), inspect.Parameter.KEYWORD_ONLY
    added = (
        inspect.Parameter("context", keyword, annotation=typer.Context),
        inspect.Parameter("verbose", keyword, annotation=Verbose, default=False),
    )
    vars(run)["__signature__"] = signature.replace(parameters=[*signature.parameters.values(), *added])
    return run
