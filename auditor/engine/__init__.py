"""From a board to results: the rankings, the figures of each pair, the summary and the warnings."""
