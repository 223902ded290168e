"""Loading SciPy while a board is read."""

from importlib import import_module
from threading import Thread


def preload_scipy() -> None:
    """DuckDB reads without holding the interpreter, so SciPy loads meanwhile at no cost."""
    # Two threads must not both be first to import NumPy.
    import_module("numpy")
    Thread(target=import_module, args=["scipy.special"]).start()
