"""Print to the terminal. Names and paths are always plain text, never markup."""

import json
import sys
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from rich import box
from rich.console import Console, ConsoleOptions, RenderableType
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.segment import Segment
from rich.table import Table
from rich.text import Text

from referee.app.tasks import Progress as ProgressCallback
from referee.parsing.players import printable
from referee.record import report
from referee.rules import Game, Round
from referee.rules.rounds import CUT_SHORT

#: Tables that go to a file or a pipe are not squeezed into 80 columns.
PIPED_WIDTH = 120


class _Terminal(Console):
    """A console that escapes control characters, so that no player's or file's name can control the terminal."""

    def render(self, renderable: RenderableType, options: ConsoleOptions | None = None) -> Iterator[Segment]:
        for segment in super().render(renderable, options):
            yield segment if segment.control else segment._replace(text=printable(segment.text))


def console() -> Console:
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace")
    width = None if sys.stdout and sys.stdout.isatty() else PIPED_WIDTH
    return _Terminal(markup=False, emoji=False, highlight=False, width=width)


def print_line(text: str, style: str | None = None) -> None:
    """Print without inserting line breaks, so that links and paths can be copied."""
    console().print(text, style=style, soft_wrap=True)


def print_stderr(message: str, kind: str = "warning") -> None:
    print(printable(f"{kind}: {message}"), file=sys.stderr)


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print_stderr(warning)


def print_json(document: Any) -> None:
    print(json.dumps(document, indent=2))


@contextmanager
def progress_bar(label: str) -> Iterator[ProgressCallback]:
    """Yield a progress callback. It draws a bar if standard error is a terminal."""
    columns = TextColumn(label), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def print_game(game: Game, warnings: Iterable[str], as_json: bool, already_printed: Container[str] = ()) -> None:
    warnings = [*warnings, *(f"Round {played.number}: {CUT_SHORT}" for played in game.rounds if played.cut_short)]
    print_warnings(warning for warning in warnings if warning not in already_printed)
    if as_json:
        print_json(report(game) | {"warnings": warnings})
        return
    table = Table("Round", "Card", "Attempts", "Ruling", "Scores", box=box.HORIZONTALS, show_lines=True)
    table.show_edge = table.pad_edge = False
    for played in game.rounds:
        table.add_row(*map(Text, _cells(played)), style="yellow" if played.doubts else None)
    out = console()
    out.print(table)
    for played in game.rounds:
        if played.doubts:
            out.print(f"Round {played.number} needs review. {' '.join(played.doubts)}", style="yellow")
    heading = "Final scores" if game.over else "Standings"
    provisional = " (provisional)" if any(played.doubts for played in game.rounds) else ""
    out.print(f"{heading}{provisional}: {format_scores(game.scores) or 'no players seen'}", style="bold")
    if game.over:
        out.print(format_winners(game.leaders))


def format_scores(scores: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {cards}" for name, cards in sorted(scores.items(), key=lambda score: -score[1]))


def format_winners(leaders: Sequence[str]) -> str:
    return f"{' and '.join(leaders)} {'wins' if len(leaders) == 1 else 'share the win'}."


def _cells(played: Round) -> list[str]:
    minutes, seconds = divmod(round(played.revealed_at, 1), 60)
    attempts = [
        f"{a.player} {'took' if a.action == 'grab' else 'shouted'} {a.figure}"
        + (f" +{a.at - played.revealed_at:.2f} s" if played.flip.flip_seen else "")
        for a in played.attempts
    ]
    card = [*map(str, played.card), f"answer: {played.answer}"] if played.card else ["unread"]
    paid = {payer: f"pays {payee or 'the pile'}" for payer, payee in played.payments}
    faults = [f"{name} {paid.get(name, 'at fault')}" for name in played.faults]
    cells = [
        [str(played.number), f"{minutes:.0f}:{seconds:04.1f}" if played.flip.flip_seen else "flip unseen"],
        card,
        attempts or ["none"],
        [f"{played.winner or 'nobody'} wins", *faults, *(["(review)"] if played.doubts else [])],
        [f"{name} {cards}" for name, cards in played.scores.items() if cards],
    ]
    return ["\n".join(lines) for lines in cells]
