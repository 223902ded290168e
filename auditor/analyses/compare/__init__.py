"""A few models on few items, with or without a judge."""
