"""What everything above needs: errors, limits, names in messages, progress and SQL."""
