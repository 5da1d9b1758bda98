"""The words of sheets, replays and subtitles, from one catalogue a language. Pages take the causes from here too."""

from .phrases import FOLDER, LANGUAGES, Catalogue, capital, catalogue, isolated, runs_leftwards

__all__ = ["FOLDER", "LANGUAGES", "Catalogue", "capital", "catalogue", "isolated", "runs_leftwards"]
