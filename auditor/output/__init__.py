"""Pages, charts and rows, and a writer for each format. Nothing here knows a result."""
