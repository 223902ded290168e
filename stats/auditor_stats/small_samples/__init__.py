"""Intervals and tests that hold on few items."""
