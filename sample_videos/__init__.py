"""Sample games with their truth, and the simulator that renders them."""
