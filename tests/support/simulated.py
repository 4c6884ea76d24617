"""The real supervisor and journal with no browser, on a loop whose clock jumps to whatever is due next."""

import asyncio
import hashlib
import itertools
import json
import selectors
from dataclasses import replace
from types import SimpleNamespace

from handrail.home import Home
from handrail.journal import Journal
from handrail.protocol.commands import Answer
from handrail.protocol.events import Events, QuestionAsked
from handrail.protocol.records import GrantKind, GrantRecord
from handrail.supervisor.core import Core
from handrail.supervisor.housekeeping import Housekeeping
from handrail.supervisor.policy_file import PolicyFile
from handrail.supervisor.proposals import Hold, Proposal
from handrail.supervisor.tasks.tab_history import TabHistory
from handrail.vault import NoKeyring, Vault
from handrail.wallet import Wallet
from handrail_policies.actions import Action, Control
from handrail_policies.outcomes import Evidence, Reply, assess

EPOCH = 1_781_000_000.0  # a Tuesday in the middle of a month
SHOP = "https://shop.example"
LOWERED = '[risk]\nallow_high = true\npayment = "medium"\n'
PAID = {"status": "succeeded", "order_number": "A-48213"}


class _Jumping(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout=None):
        if timeout is None:
            return super().select(None)
        self.now += timeout
        return super().select(0)


class _Loop(asyncio.SelectorEventLoop):
    def __init__(self):
        self.jumping = _Jumping()
        super().__init__(self.jumping)

    def time(self):
        return self.jumping.now


class Sent:
    """One request, from the moment that a page makes it."""

    def __init__(self, world, task, proposal, redirect_of=None):
        self.world, self.task, self.action, self.hold = world, task, proposal.action, Hold()
        self.job = world.loop.create_task(world.core.supervisor.clear(task, proposal, self.hold, redirect_of))

    @property
    def clearance(self):
        return self.job.result() if self.job.done() else None

    @property
    def went(self):
        return bool(self.clearance and self.clearance.send)

    def reply(self, body, status=200, **shown):
        reply = Reply(status, self.action.url, {"content-type": "application/json"}, json.dumps(body).encode())
        evidence = Evidence((reply,), request=self.action, payment=True, **shown)
        self.clearance.note_reply(evidence)
        self.world.do(lambda: self.clearance.report(replace(assess(evidence), evidence=evidence)))
        return self


class Simulated:
    def __init__(self, folder):
        self.loop, self.home, self.heard, self.revoked = _Loop(), Home(folder), [], set()
        self.home.create()
        self.journal = Journal.open(self.home)
        self.secrets, self.vault = {}, Vault(self.home, NoKeyring())
        self._numbers = itertools.count(1)
        self.start()

    def start(self):
        events = Events()
        events.subscribe(self.heard.append)
        self.core = Core(
            self.journal,
            PolicyFile(self.home.policy_file, self.journal),
            events,
            lambda: EPOCH + self.loop.time(),
            SimpleNamespace(
                get=self.secrets.get, put=self.secrets.__setitem__, seal=self.vault.seal, unseal=self.vault.unseal
            ),
            lambda data: hashlib.sha256(data).hexdigest(),
            lambda grant_id: grant_id not in self.revoked,
            Wallet(self.home, Vault(self.home, NoKeyring())),
        )
        self.housekeeping = Housekeeping(self.core)

    def close(self):
        jobs = asyncio.all_tasks(self.loop)
        for job in jobs:
            job.cancel()
        self.wait(0)
        self.loop.close()
        self.journal.close()

    def wait(self, seconds=0.001):
        self.loop.run_until_complete(asyncio.sleep(seconds))

    def do(self, work):
        async def run():
            return work()

        result = self.loop.run_until_complete(run())
        self.wait()
        return result

    def pass_time(self, seconds):
        self.wait(seconds)
        self.do(self.housekeeping.do_chores)

    def policy(self, text):
        self.core.policy_file.save(text)
        self.housekeeping.refresh_policy()

    def task(self, agent="Shopper", sites=None, **options):
        """A new connection of that agent."""
        grant = GrantRecord(agent, GrantKind.AGENT, agent, EPOCH, sites)
        if self.journal.grant(agent) is None:
            self.journal.add_grant(grant)
        return self.core.tasks.start(grant, **options)

    def send(self, task, url, body=None, *, press="", label="Pay now", total="", tab="tab", wait=True, **more):
        """`press` names a click, on the page `on`. `page` has more of the action; further keys are the proposal's."""
        on, root_url = more.pop("on", f"{SHOP}/checkout"), more.pop("root_url", f"{SHOP}/checkout")
        action = Action(
            "GET" if body is None else "POST",
            url if "//" in url else SHOP + url,
            "application/json",
            b"" if body is None else json.dumps(body).encode(),
            resource_type="document" if more.get("opens_page") else "fetch",
            page_url=on,
            control=Control("button", label) if press else None,
            page_total=total,
            **more.pop("page", {}),
            has_further_step=more.pop("further", False),
        )
        history = TabHistory(tab, "", (), tab, root_url, (), on if press else "", more.pop("typed", False))
        first = more.pop("redirect_of", None)
        sent = Sent(self, task, Proposal(action, click=press, history=history, **more), first)
        if wait:
            self.wait()
        return sent

    def pay(self, task, amount, currency="EUR", **options):
        """A purchase of one request, like no other."""
        number = next(self._numbers)
        body = {"amount": str(amount), "currency": currency, "order": number}
        return self.send(task, f"{options.pop('at', '')}/orders/{number}/pay", body, press=f"p{number}", **options)

    @property
    def waiting(self):
        return self.core.questions.waiting()

    @property
    def asked(self):
        return [event.prompt for event in self.heard if isinstance(event, QuestionAsked)]

    def answer(self, answer, prompt=None, **more):
        """Returns why it did nothing, if it did nothing."""
        prompt = prompt or self.waiting[0]
        given = Answer(id=prompt.id, revision=prompt.revision, answer=answer, **more)
        return self.do(lambda: self.core.questions.answer(given, "test"))

    def action(self, sent):
        return self.journal.step(sent.clearance.action_id).action
