"""Referee a table as it plays: frames in, and out a record and the state that pages and the terminal show."""
