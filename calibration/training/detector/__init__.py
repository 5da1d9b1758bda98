"""Train the detector, which finds figures, cards and arms."""
