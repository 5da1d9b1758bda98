"""The recipe for the event spotter: made-up games, a rasteriser, the network, its training and its export."""
