"""Tables that give one score for each model and benchmark, and no items."""
