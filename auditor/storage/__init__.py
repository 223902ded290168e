"""What users keep: the store, which is one DuckDB file, and exports. `docs/store.md` has both formats."""
