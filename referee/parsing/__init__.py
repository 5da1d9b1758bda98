"""Names, seats and times, as people type them."""
