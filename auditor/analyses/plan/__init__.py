"""How many items or labels are needed, before there are any."""
