"""Telling a script's output from what banners and start-up files print before it."""

import asyncio
from collections import deque
from dataclasses import replace

from profdeck.model.errors import ProfdeckError
from profdeck.model.text import plain
from profdeck.model.waiting import wait_for
from profdeck.transport.base import Channel, Completed

START_SECONDS = 30
CHATTER_LIMIT = 1 << 20


async def skip_to(marker: str, channel: Channel, script: bytes) -> Channel:
    """Send a script that first prints a marker line on both streams, and drop all up to it."""
    # Sent while reading: a login that prints much would otherwise never come to read.
    sending = asyncio.ensure_future(channel.write(script))
    try:
        await wait_for(_read_to(marker.encode(), channel), START_SECONDS)
    except asyncio.TimeoutError:
        raise _no_shell(f"within {START_SECONDS} s") from None
    finally:
        sending.cancel()
        await asyncio.gather(sending, return_exceptions=True)
    return _Greeted(channel, marker)


async def _read_to(marker: bytes, channel: Channel) -> None:
    last_lines: deque[bytes] = deque(maxlen=5)
    skipped = 0
    while line := await channel.read_line():
        if line.rstrip() == marker:
            return
        last_lines.append(line)
        skipped += len(line)
        if skipped > CHATTER_LIMIT:
            raise _no_shell(f"after printing {CHATTER_LIMIT >> 20} MiB")
    ended = await channel.finish()
    said = b"".join(last_lines).decode(errors="replace") + ended.stderr
    raise _no_shell(f"(exit status {ended.status})", said)


def _no_shell(how: str, said: str = "") -> ProfdeckError:
    return ProfdeckError(
        f"The target did not start a shell {how}.",
        "Check that the account may run commands, and that its start-up files neither wait for"
        ' input nor exit. A Windows that was not detected needs `shell = "powershell"`.',
        evidence=plain(said).strip()[-1000:] or None,
    )


class _Greeted:
    """A channel whose standard error, too, begins after the marker."""

    def __init__(self, channel: Channel, marker: str) -> None:
        self._channel = channel
        self._marker = marker

    async def read(self, limit: int = 65536) -> bytes:
        return await self._channel.read(limit)

    async def read_line(self) -> bytes:
        return await self._channel.read_line()

    async def read_exactly(self, count: int) -> bytes:
        return await self._channel.read_exactly(count)

    async def write(self, data: bytes) -> None:
        await self._channel.write(data)

    def close_input(self) -> None:
        self._channel.close_input()

    async def finish(self) -> Completed:
        ended = await self._channel.finish()
        return replace(ended, stderr=ended.stderr.rpartition(f"{self._marker}\n")[2])
