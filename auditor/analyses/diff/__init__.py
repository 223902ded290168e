"""What changed between two runs, and whether a gate lets the new one through."""
