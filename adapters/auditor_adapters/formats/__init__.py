"""The formats that files on disk can have."""
