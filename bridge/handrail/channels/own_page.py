"""A tab that Handrail works itself. It goes through the gateway and the gate, like any agent's."""

import contextlib
from collections.abc import AsyncIterator, Callable

from playwright.async_api import Error, Page, async_playwright

from handrail.browser.supervised import SupervisedBrowser
from handrail.browser.watch.tabs import Owner
from handrail_policies.wording import Wording

AddressFor = Callable[[Owner], str]  # the gateway's address for one connection of this owner

SIGN_IN = Wording("Sign in to {host}")


@contextlib.asynccontextmanager
async def own_page(address_for: AddressFor, browser: SupervisedBrowser, owner: Owner) -> AsyncIterator[Page]:
    try:
        async with async_playwright() as playwright:
            connection = await playwright.chromium.connect_over_cdp(address_for(owner))
            page = await connection.contexts[0].new_page()
            # A page from the cache would be no read-back.
            session = await page.context.new_cdp_session(page)
            await session.send("Network.enable")
            await session.send("Network.setCacheDisabled", {"cacheDisabled": True})
            yield page
    finally:
        await browser.tabs.close([tab for tab in browser.tabs.supervised() if tab.owner is owner])


def what_failed(error: Error) -> str:
    """Only its first line: the rest is a log, which quotes what was typed."""
    return error.message.partition("\n")[0].partition(" at http")[0]
