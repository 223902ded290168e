"""How an audit accounts for its gaps, where that differs between kinds of ranking in more than words."""
