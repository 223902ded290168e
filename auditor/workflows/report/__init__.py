"""Pages and figures to share."""
