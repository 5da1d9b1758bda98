"""From pictures to events with their evidence. Knows no scores."""
