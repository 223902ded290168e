"""Stopping an evaluation early: the order of its items, its batches, and the decision."""
