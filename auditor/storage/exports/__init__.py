"""Exported snapshots: a board's tally and provenance in one small ZIP file. `docs/store.md` has the format."""
