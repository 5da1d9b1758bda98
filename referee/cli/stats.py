"""The command that counts up one game or many."""

from itertools import product
from pathlib import Path
from typing import Annotated, Any

import typer
from rich import box
from rich.table import Table
from rich.text import Text

from referee.errors import InputError
from referee.record.csv_export import attempts_csv, game_csv, games_csv
from referee.record.league import league_report
from referee.storage.outputs import check_output, write_output

from .options import AsJson, Overwrite
from .output import complain, console, print_json

BARS = "▁▂▃▄▅▆▇█"
MISTAKES = {
    "shape": "fooled by the shape",
    "colour": "fooled by the colour",
    "stray": "another wrong figure",
    "means": "grab and shout mixed up",
    "two_figures": "two figures at once",
    "early": "before the wait was over",
    "unseen": "by a correction",
}


def stats(
    records: Annotated[list[Path], typer.Argument(metavar="RECORD...", help="Game records.", readable=False)],
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a row for each player in each round.", readable=False)
    ] = None,
    attempts: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a row for each attempt.", readable=False)
    ] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Print each player's wins, reaction times and kinds of mistake, in one game or over several."""
    from referee.app.library.league import read_games

    games = read_games(records)
    for warning in (warning for _, _, record, _ in games for warning in record.warnings):
        complain(warning)
    only = None if games[1:] else games[0][-1]
    if csv and attempts and csv.resolve() == attempts.resolve():
        raise InputError(f"{csv} is asked for twice. Give each file a name of its own.")
    for output, record in product(filter(None, (csv, attempts)), records):
        check_output(output, overwrite, record)
    if attempts:
        write_output(attempts, attempts_csv((path.stem, date, game) for path, date, _, game in games))
    if csv:
        write_output(csv, game_csv(only) if only else games_csv([(path.stem, game) for path, *_, game in games]))
    (print_json if as_json else _print)(league_report([(date, game) for _, date, _, game in games]))


def _print(figures: dict[str, Any]) -> None:
    def times(of: dict[str, Any]) -> str:
        return f"{of['median']:.2f} s (best {of['best']:.2f}, of {of['count']})" if of["count"] else "none"

    standings = [point["scores"] for point in figures.get("timeline", ())]
    top = max((score for scores in standings for score in scores.values()), default=0) or 1
    first = {"score": "Score"} if standings else {"games": "Games", "games_won": "Won", "score": "Cards"}
    columns = {"name": "Player", **first, "wins": "Wins" if standings else "Rounds won", "faults": "Faults"}
    table = Table(*columns.values(), "Direct cards", "Exclusion cards", box=box.HORIZONTALS)
    if standings:
        table.add_column("Score over time", overflow="fold")
    players = figures["players"]
    for player in players if standings else sorted(players, key=lambda p: (-p["games_won"], -p["score"])):
        chart = "".join(BARS[round(scores[player["name"]] / top * (len(BARS) - 1))] for scores in standings)
        cells = [*(str(player[key]) for key in columns), times(player["direct"]), times(player["exclusion"])]
        table.add_row(*map(Text, [*cells, *[chart] * bool(standings)]))
    out = console()
    out.print(table)
    out.print("Times are medians, from the flip to a right answer.")
    for player in (player for player in players if player["faults"]):
        kinds = ", ".join(f"{count} {MISTAKES[kind]}" for kind, count in player["mistakes"].items() if count)
        out.print(f"{player['name']}'s faults: {kinds}.", soft_wrap=True)
    if figures["for_review"]:
        out.print(f"Rounds for review, scored but not timed: {figures['for_review']}.", style="yellow")
