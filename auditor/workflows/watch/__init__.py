"""Boards over time: their history, watchlists, checks and schedules."""
