"""A task whose grant names sites runs in a copy of the session, which has only those sites' cookies."""

import asyncio

from handrail.browser.devtools.cdp import Cdp
from handrail.browser.devtools.cookies import is_for, read_cookies, write_cookies
from handrail.browser.watch.tabs import Tabs
from handrail.supervisor.supervisor import Supervisor
from handrail.supervisor.tasks import Task


class Copies:
    def __init__(self, cdp: Cdp, tabs: Tabs, supervisor: Supervisor) -> None:
        self._cdp = cdp
        self._tabs = tabs
        self._supervisor = supervisor
        self._contexts: dict[Task, str] = {}
        self._making = asyncio.Lock()

    async def context_for(self, task: Task) -> str:
        """The browser context that the task's tabs open in; "" is the person's profile."""
        if task.grant.sites is None:
            return ""
        async with self._making:
            if task not in self._contexts:
                context = (await self._cdp.send("Target.createBrowserContext"))["browserContextId"]
                self._contexts[task] = context
                granted = [cookie for cookie in await read_cookies(self._cdp) if is_for(cookie, task.grant.sites)]
                await write_cookies(self._cdp, granted, context)
            return self._contexts[task]

    async def destroy(self, task: Task) -> None:
        """What the agent left waiting for the person, or on its way, is seen to its end first."""
        if task not in self._contexts:
            return
        await self._supervisor.wait_for_decisions(task)
        await self._supervisor.outcomes.wait_for_sent(task.id)
        async with self._making:
            context = self._contexts.pop(task)
        await self._tabs.close_context(context)
