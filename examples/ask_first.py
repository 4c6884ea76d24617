"""Ask the person before doing something outside the browser.

HANDRAIL_URL=ws://… python examples/ask_first.py
"""

import asyncio

import handrail


async def main() -> None:
    async with handrail.AsyncClient() as client:
        task = await client.start_task("Book the boiler service")
        decision = await task.ask_about("Phone the plumber and book Tuesday morning", amount="€80")
        await task.finish("I may book it" if decision.approved else "I did not book it")
        print(decision.answer)


asyncio.run(main())
