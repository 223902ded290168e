"""Pulling, listing and exporting boards."""
