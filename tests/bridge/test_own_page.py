"""When a page that Handrail works itself counts as having come to rest."""

import asyncio
from unittest.mock import Mock

from handrail.channels import own_page


def test_a_stream_that_outlasted_one_wait_holds_up_no_later_one(monkeypatch):
    page, calm = Mock(), Mock(is_paused=lambda _: False, undecided=list)
    own = own_page.OwnPage(page, Mock(running=True), calm, Mock(), calm, Mock())
    dict(call.args for call in page.on.call_args_list)["request"](Mock(resource_type="fetch"))

    async def look():
        return "seen"

    async def watch(busy_seconds):
        monkeypatch.setattr(own_page, "BUSY_SECONDS", busy_seconds)
        return await asyncio.wait_for(own.watch(look), 30)

    assert [asyncio.run(watch(0)), asyncio.run(watch(3600))] == ["seen", "seen"]
