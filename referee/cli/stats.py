"""The command that prints statistics of one game or many."""

from itertools import product
from pathlib import Path
from typing import Annotated, Any

from rich import box
from rich.table import Table
from rich.text import Text

from referee.app.library.games import read_games
from referee.errors import InputError
from referee.record.csv_export import attempts_csv, game_csv, games_csv
from referee.record.statistics import league_report
from referee.storage import check_output, write_output

from . import options
from .output import console, print_json, print_stderr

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
    records: Annotated[list[Path], options.file_argument("RECORD...", "Game records.")],
    csv: Annotated[Path | None, options.file_option("Write a CSV with a row for each player in each round.")] = None,
    attempts: Annotated[Path | None, options.file_option("Write a CSV with a row for each attempt.")] = None,
    overwrite: options.Overwrite = False,
    as_json: options.AsJson = False,
) -> None:
    """Print each player's wins, reaction times and kinds of mistake, in one game or over several."""
    games = read_games(records, print_stderr)
    if csv and attempts and csv.resolve() == attempts.resolve():
        raise InputError(f"{csv} is asked for twice. Give each file a name of its own.")
    for output, record in product(filter(None, (csv, attempts)), records):
        check_output(output, overwrite, record)
    if attempts:
        write_output(attempts, attempts_csv(games))
    if csv:
        write_output(csv, games_csv((name, game) for name, _, game in games) if games[1:] else game_csv(games[0][-1]))
    (print_json if as_json else _print)(league_report([(date, game) for _, date, game in games]))


def _print(report: dict[str, Any]) -> None:
    def times(of: dict[str, Any]) -> str:
        return f"{of['median']:.2f} s (best {of['best']:.2f}, of {of['count']})" if of["count"] else "none"

    standings = [point["scores"] for point in report.get("timeline", ())]
    top = max((score for scores in standings for score in scores.values()), default=0) or 1
    first = {"score": "Score"} if standings else {"games": "Games", "games_won": "Won", "score": "Cards"}
    columns = {"name": "Player", **first, "wins": "Wins" if standings else "Rounds won", "faults": "Faults"}
    table = Table(*columns.values(), "Direct cards", "Exclusion cards", box=box.HORIZONTALS)
    if standings:
        table.add_column("Score over time", overflow="fold")
    players = report["players"]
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
    if report["for_review"]:
        out.print(f"Rounds for review, scored but not timed: {report['for_review']}.", style="yellow")
