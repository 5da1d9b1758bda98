"""The evidence on one round: a sheet and a slow-motion clip."""
