"""Score tables: CSV, TSV, JSON Lines, Parquet and DataFrames, long or wide."""
