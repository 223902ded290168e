"""Files that hold other data: ZIP archives, JSON and Parquet."""
