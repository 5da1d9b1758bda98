"""The recipes that train referee's networks, and those that evaluate it."""
