"""The least evidence that is tested. Nothing here loads NumPy, so a result's sentences can name it."""

# Below this many items a variance is too uncertain to use.
MIN_ITEMS = 15
