"""What a source is asked, and what it hands over."""
