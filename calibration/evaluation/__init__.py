"""The trials behind the figures in the manual."""
