"""The games and videos in the user's data folder, and their league."""
