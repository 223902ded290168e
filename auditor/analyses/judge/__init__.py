"""A judge's alignment with people, and sheets for their labels."""
