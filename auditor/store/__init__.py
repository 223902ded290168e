"""The store: one DuckDB file that holds every snapshot of every board. `docs/store.md` has its schema."""
