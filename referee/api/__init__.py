"""What `import referee` offers to programs: the jobs of `referee.app`, with their arguments checked."""

from referee.app.judging import Judgement

from .feeding import Referee
from .functions import CardReading, Dispute, attempts, dispute, judge, read_card, statistics

__all__ = ["CardReading", "Dispute", "Judgement", "Referee", "attempts", "dispute", "judge", "read_card", "statistics"]
