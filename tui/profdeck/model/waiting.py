"""Waiting with a time limit, without losing a cancellation."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

T = TypeVar("T")


async def wait_for(work: Awaitable[T], seconds: float | None) -> T:
    """As `asyncio.wait_for`, which before Python 3.12 ignores being cancelled just as `work` ends.

    A loop that reads for ever would then go on, and whoever cancelled it would wait for ever.
    """
    task = asyncio.ensure_future(work)
    try:
        in_time, _ = await asyncio.wait([task], timeout=seconds)
    except asyncio.CancelledError:
        await _end(task)
        raise
    if not in_time:
        await _end(task)
        if task.cancelled():
            raise asyncio.TimeoutError
    return task.result()


async def _end(task: asyncio.Future[T]) -> None:
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)
