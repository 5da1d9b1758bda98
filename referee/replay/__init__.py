"""Pictures and videos that show what the referee saw. Decides nothing."""
