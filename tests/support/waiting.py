import asyncio


async def until(condition, limit_s=60, pause_s=0.002):
    """Returns the condition's value once it is true. The longer that takes, the less often it looks."""
    longest_pause_s = max(pause_s, 0.01)
    async with asyncio.timeout(limit_s):
        while not (value := condition()):
            await asyncio.sleep(pause_s)
            pause_s = min(1.1 * pause_s, longest_pause_s)
    return value
