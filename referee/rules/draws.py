"""The probability of a ruling, by Monte Carlo: draw what may have happened, run the rules on each draw, and count."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from referee.rules.verdict import Verdict

#: Who won, and who is at fault.
Ruling = tuple[str | None, frozenset[str]]


@dataclass(frozen=True)
class Draw:
    """`choices` has a number for what each grip or sound was, or -1 if it was no attempt."""

    choices: tuple[int, ...]
    verdict: Verdict
    weight: float

    @property
    def ruling(self) -> Ruling:
        return ruling_of(self.verdict)


def ruling_of(verdict: Verdict) -> Ruling:
    return verdict.winner, frozenset(verdict.faults)


def likeliest(draws: Sequence[Draw]) -> Draw:
    """A draw with the likeliest ruling, and with the likeliest choices among those."""
    rulings: dict[Ruling, float] = defaultdict(float)
    choices: dict[tuple[Ruling, tuple[int, ...]], float] = defaultdict(float)
    for draw in draws:
        rulings[draw.ruling] += draw.weight
        choices[draw.ruling, draw.choices] += draw.weight
    return max(draws, key=lambda draw: (rulings[draw.ruling], choices[draw.ruling, draw.choices]))
