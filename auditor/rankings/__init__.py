"""A board's models in order, with their gaps and the tests of those."""
