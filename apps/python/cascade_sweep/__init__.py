"""Trains and validates a model for each point of a grid, and ranks them. See docs/batches.md."""
