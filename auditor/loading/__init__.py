"""From a target to a board. Every command gets its scores this way."""
