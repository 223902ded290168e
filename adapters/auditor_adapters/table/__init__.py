"""Score tables: CSV, TSV, JSON, Parquet, workbooks and DataFrames, long or wide."""
