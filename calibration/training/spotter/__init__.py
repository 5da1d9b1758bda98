"""Train the event spotter: simulated games, a rasteriser, the network, its losses and its export."""
