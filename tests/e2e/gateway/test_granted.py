import time

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from handrail_policies.actions import State
from tests.support.keyrings import MemoryKeyring
from tests.support.rig import Rig
from tests.support.ways_out import form, press
from tests.support.wire import Wire


def give(rig, name="Helper", **terms):
    grant = rig.call(lambda: rig.service.grants.give(name, **terms))
    return grant, rig.service.cdp_url(grant)


def contexts(rig):
    async def listed():
        return await (await rig.rooms.browser()).cdp.send("Target.getBrowserContexts")

    return rig.call(listed)["browserContextIds"]


def test_a_limited_task_is_signed_in_to_its_own_site_and_has_no_other_sites_cookie(rig, site, playwright):
    with rig.agent(playwright=playwright) as page:
        page.goto(site.url + site.page("", headers={"Set-Cookie": "shop=mine; HttpOnly"}))
        page.goto(site.other_url + site.page("", headers={"Set-Cookie": "bank=mine; HttpOnly"}))
    own, other = site.page("", headers={"Set-Cookie": "left=behind"}), site.page("")
    with rig.agent(give(rig, sites=["127.0.0.1"])[1], playwright) as page:
        page.goto(site.url + own)
        page.evaluate("url => { location = url }", site.other_url + other)
        question = rig.question()
        assert question.headline.en == "Let Helper go to localhost?"
        assert site.received(other) == []
        rig.approve(question)
        rig.until(lambda: site.received(other))
        assert len(contexts(rig)) == 1
    assert site.received(own)[0].headers["cookie"] == "shop=mine"
    assert "cookie" not in site.received(other)[0].headers
    rig.until(lambda: not contexts(rig), "the copy to be destroyed")
    with rig.agent(playwright=playwright) as page:
        page.goto(site.url + (later := site.page("")))
    assert site.received(later)[0].headers["cookie"] == "shop=mine"


def test_a_copy_lasts_until_what_its_agent_left_waiting_is_decided(rig, site, playwright, to):
    with rig.agent(give(rig, sites=["127.0.0.1"])[1], playwright) as page:
        page.goto(site.url + site.page(form(to)))
        press(page)
        question = rig.question()
    rig.until(lambda: not rig.core.tasks.running())
    rig.approve(question)
    assert rig.outcome(question.id).state is State.CONFIRMED
    rig.until(lambda: not contexts(rig), "the copy to be destroyed")


def test_revoking_cuts_the_agent_off_and_refuses_what_it_has_waiting(rig, site, to):
    grant, url = give(rig)
    with Wire(url) as wire:
        session = wire.open(site.url + site.page(form(to)))
        wire.post("Runtime.evaluate", session, expression="document.querySelector('button').click()")
        question = rig.question()
        rig.call(lambda: rig.service.grants.revoke(grant.id))
        with pytest.raises(ConnectionClosed, match="revoked"):
            wire.event("Never.comes")
    assert rig.outcome(question.id).state is State.REFUSED
    assert not rig.approve(question)
    assert site.received(to) == []
    with pytest.raises(InvalidStatus) as refused, Wire(url):
        pass
    assert b"revoked" in refused.value.response.body


def test_an_agent_is_cut_off_when_its_grant_expires_and_its_address_outlasts_a_restart(tmp_path):
    keyring, ahead = MemoryKeyring(), [0]
    with Rig(tmp_path, keyring=keyring) as rig:
        _, url = give(rig, expires_at=time.time() + 3600)
    with Rig(tmp_path, keyring=keyring, clock=lambda: time.time() + ahead[0]):
        with Wire(url) as wire:
            assert wire.send("Browser.getVersion")["product"]
            ahead[0] = 3601
            with pytest.raises(ConnectionClosed, match="expired"):
                wire.hear()
        with pytest.raises(InvalidStatus) as refused, Wire(url):
            pass
    assert b"expired" in refused.value.response.body


def test_two_agents_have_their_own_tasks_and_questions(rig, site, playwright, to):
    with rig.agent(give(rig, "One")[1], playwright) as one, rig.agent(give(rig, "Two")[1], playwright) as two:
        questions = []
        for page, path in ((one, f"{to}/one/pay"), (two, f"{to}/two/pay")):
            page.goto(site.url + site.page(form(path)))
            press(page)
            questions.append(rig.question())
        assert [question.agent for question in questions] == ["One", "Two"]
        assert questions[0].task_id != questions[1].task_id
        rig.deny(questions[0])
        rig.approve(questions[1])
        rig.outcome(questions[1].id)
    assert [len(site.received(f"{to}/{name}/pay")) for name in ("one", "two")] == [0, 1]
