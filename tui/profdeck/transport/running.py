"""Running a script to its end, in any dialect."""

import asyncio

from profdeck.model.errors import ProfdeckError
from profdeck.model.waiting import wait_for
from profdeck.transport.base import Completed, Parameters, Script, Shell


async def run_to_end(
    shell: Shell, script: Script, parameters: Parameters, timeout: float
) -> Completed:
    async def to_the_end() -> Completed:
        async with shell.start(script, parameters) as channel:
            return await channel.finish()

    try:
        return await wait_for(to_the_end(), timeout)
    except asyncio.TimeoutError:
        raise ProfdeckError(
            f"The target did not finish {script.name}{shell.suffix} within {timeout:g} s.",
            "Look on the target for a hung command or a full load, then try again.",
            cause="stalled",
        ) from None
