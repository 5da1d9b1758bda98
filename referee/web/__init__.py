"""Local pages that show a game and take corrections. They decide nothing."""
