"""Results as text: for a terminal, as Markdown, as CSV and as JSON."""
