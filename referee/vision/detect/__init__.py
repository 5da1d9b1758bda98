"""The first stage: detects figures, cards and hands in single frames, tracks the table, and classifies its cards."""
