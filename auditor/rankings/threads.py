"""Working on blocks of pairs side by side. NumPy and SciPy leave the interpreter free while they compute."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

# Each thread holds a block's arrays.
THREADS = min(os.cpu_count() or 1, 4)
Block = TypeVar("Block")
Done = TypeVar("Done")


def in_threads(work: Callable[[Block], Done], blocks: Iterable[Block]) -> Iterator[Done]:
    """The results in order. Unlike `Executor.map` this keeps only a few blocks ahead of the caller."""
    blocks = iter(blocks)
    if len(first := list(islice(blocks, 2))) < 2:
        # Most boards fit in one block, and then no thread is started.
        yield from map(work, first)
        return
    with ThreadPoolExecutor(THREADS) as pool:
        running: deque[Future[Done]] = deque()
        for block in chain(first, blocks):
            running.append(pool.submit(work, block))
            if len(running) >= THREADS:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
