"""Tests that are looked at again as their sample grows."""
