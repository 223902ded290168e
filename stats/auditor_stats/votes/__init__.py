"""Bradley-Terry ratings from votes between two models."""
