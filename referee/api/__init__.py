"""What `import referee` offers to programs: the jobs of `referee.app`, with their arguments checked."""

from referee.app.judging import Judgement

from .calls import CardReading, Dispute, dispute, judge, read_card, statistics
from .feeding import Referee

__all__ = ["CardReading", "Dispute", "Judgement", "Referee", "dispute", "judge", "read_card", "statistics"]
