"""The last stage: from probable flips and grips to the events of each round, and how sure its ruling is."""
