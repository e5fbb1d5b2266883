import asyncio

import pytest

from profdeck.model.waiting import wait_for


async def test_work_that_is_too_slow_has_ended_by_the_timeout():
    work = asyncio.ensure_future(asyncio.Event().wait())
    with pytest.raises(asyncio.TimeoutError):
        await wait_for(work, 0.01)
    assert work.cancelled()


@pytest.mark.parametrize("ending", ["set_result", "set_exception"])
async def test_a_cancellation_wins_over_work_that_ends_with_it(ending):
    work = asyncio.get_running_loop().create_future()
    waiting = asyncio.ensure_future(wait_for(work, 60))
    await asyncio.sleep(0)

    getattr(work, ending)(OSError())
    waiting.cancel()

    await asyncio.wait([waiting])
    assert waiting.cancelled()
