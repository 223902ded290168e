"""The questions that are asked of a board. Each has its result, its work and its page."""
