"""From observations to arms, figures and cards that last through the game. Knows no rounds."""
