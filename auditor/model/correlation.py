"""How far the item scores of two models usually correlate, for use where theirs are not known."""

# Among close models near the top of five real boards, the medians run from 0.36 to 0.67. See docs/published.md.
CAUTIOUS, TYPICAL, HIGH, HIGHEST = 0.3, 0.4, 0.6, 0.8
USUAL = f"Close models on real boards mostly correlate by {CAUTIOUS:g} to {HIGH:g}."
