"""The option that every command has: print the log."""

import inspect
import logging
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from .output import complain

Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="Say on standard error why each call was made.")]


class _Printer(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        complain(self.format(record), record.levelname.lower())


def print_log(context: typer.Context) -> None:
    """Until the command ends."""
    log = logging.getLogger("referee")
    if not any(isinstance(handler, _Printer) for handler in log.handlers):
        printer, level = _Printer(), log.level
        log.addHandler(printer)
        log.setLevel(logging.DEBUG)
        context.call_on_close(lambda: log.removeHandler(printer))
        context.call_on_close(lambda: log.setLevel(level))


def with_verbose(command: Callable[..., None]) -> Callable[..., None]:
    """The command with --verbose among its options, which Typer reads from the signature."""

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
