"""The times that harnesses put into their files' names."""

import re

STAMP = r"\d{4}-\d\d-\d\dT\d\d[-:]\d\d[-:]\d\d(?:\.\d+)?"


def digits(stamp: str) -> str:
    """A time in a form that compares and sorts, whether it was spelt with colons or with hyphens."""
    return re.sub(r"\D", "", stamp)
