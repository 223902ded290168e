"""An audit's closed-form statistics, which all follow from a tally."""
