"""The public Python API: the jobs of `referee.app`, with their arguments checked."""

from referee.app.judging.video import Judgement

from .functions import CardReading, Dispute, attempts, dispute, judge, read_card, statistics
from .streaming import Referee

__all__ = ["CardReading", "Dispute", "Judgement", "Referee", "attempts", "dispute", "judge", "read_card", "statistics"]
