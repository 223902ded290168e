"""Work that keeps something: the store, watchlists and reports."""
