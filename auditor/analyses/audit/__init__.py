"""Which ranks are real, for a whole board or one pair."""
