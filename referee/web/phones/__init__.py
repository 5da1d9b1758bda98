"""The servers that phones on the home network connect to."""
