"""Shorthand for writing down games, and random games."""

from dataclasses import replace
from string import Formatter

from hypothesis import strategies as st

from referee import rules
from referee.rules import ALL_CARDS, Card, Cause, Colour, Figure, Flip, Item, Reason, Settings, Variant, play

GHOST, BOTTLE, MOUSE, BOOK, CHAIR = Figure
PLAYERS = ANA, BEN, CY = "Ana", "Ben", "Cy"


def card(words):
    return Card(*(Item(Figure(shape), Colour(colour)) for colour, shape in map(str.split, words.split(","))))


# The bottle is the answer to all four.
EXCLUSION = card("blue ghost, red mouse")
DIRECT = card("green bottle, red mouse")
EXCLUSION_WITH_BOOK = card("white book, red mouse")
DIRECT_WITH_BOOK = card("green bottle, red book")


def one_round(events, shown=EXCLUSION, **options):
    """The round that starts with a flip at 1 s."""
    return play(Settings(PLAYERS, **options), [Flip(1, shown), *events]).rounds[0]


def example(cause, player=ANA):
    """A reason with just the details that its sentence names."""
    names = {"player": player, "other_player": BEN, "players": [player, BEN]}
    details = {**names, "figure": BOOK, "other_figure": MOUSE, "seconds": 1.5, "rate": 12, "pixels": 31}
    return Reason(cause, **{name: details[name] for _, name, _, _ in Formatter().parse(cause.sentence) if name})


REASONS = [example(cause) for cause in Cause]

times = st.integers(0, 200).map(lambda tenths: tenths / 10)
players = st.sampled_from(PLAYERS)
figures = st.sampled_from([BOTTLE, *Figure, BOTTLE])
cards = st.sampled_from([EXCLUSION, DIRECT]) | st.sampled_from(ALL_CARDS)
sentences = st.text(st.characters(exclude_categories=["Cs", "Cc"]), max_size=5).map("It is {}.".format)
doubts = st.none() | sentences
margins = st.sampled_from([0, 0.03, 0.27])


def lasting(events):
    spans = st.tuples(events, st.none() | times)
    return spans.map(lambda pair: pair[0] if pair[1] is None else replace(pair[0], until=pair[0].at + pair[1]))


flips = st.builds(
    Flip,
    times,
    cards | st.none(),
    st.frozensets(figures, max_size=2),
    doubts,
    flip_seen=st.booleans(),
    seen_until=st.none() | times,
)
actions = st.one_of(
    lasting(st.builds(rules.Grab, times, players, figures, uncertainty=margins, doubt=doubts)),
    st.builds(rules.Shout, times, players, figures, margins, doubts),
    st.builds(rules.Release, times, players, figures),
    st.builds(rules.Removal, times),
    lasting(st.builds(rules.Doubt, times, sentences)),
)
settings = st.builds(
    Settings,
    st.just(PLAYERS),
    st.sampled_from(Variant),
    close_after=st.sampled_from([0, 0.5, 3]),
    one_try=st.booleans(),
    deck_size=st.sampled_from([4, 5, 60]),
    starting_scores=st.dictionaries(players, st.integers(0, 1)),
    exempt=st.frozensets(players, max_size=1),
)


@st.composite
def games(draw):
    """Events of every kind, with corrections addressed to real rounds."""
    rounds = draw(st.lists(flips, min_size=1, max_size=8)) + draw(
        st.lists(st.builds(rules.AddRound, times), max_size=1)
    )
    at = st.sampled_from([event.at for event in rounds])
    corrections = st.one_of(
        *(st.builds(kind, at) for kind in (rules.Confirm, rules.Void, rules.Undo)),
        st.builds(rules.SetCard, at, cards),
        st.builds(rules.SetWinner, at, st.none() | players),
        st.builds(rules.SetFaults, at, st.lists(players, unique=True).map(tuple)),
    )
    return rounds + draw(st.lists(actions, min_size=8, max_size=30)) + draw(st.lists(corrections, max_size=4))
