"""Corrections for testing many pairs."""
