"""A module for each source. One with a name is a `Source`; one for files on disk has `recognises` and `find_runs`."""
