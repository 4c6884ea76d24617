"""Keeps calls within an API's quota, and leaves it alone when it says "too many"."""

import re

from handrail.channels.adapter import Halt, Run
from handrail.supervisor.pacing import Pacing
from handrail.supervisor.policy_file import PolicyFile
from handrail_policies.actions import Channel, Kind, State
from handrail_policies.outcomes import Reply
from handrail_policies.pacing import Pacer
from handrail_policies.sites import site_of
from handrail_policies.wording import Wording

LONGEST_WAIT_SECONDS = 3600

BUSY = Wording("The API keeps answering “too many requests”.")
_WAITING = Wording("Waiting {seconds} s for the API's quota")
_TOO_MANY = re.compile(rb"rate.?limit|too.?many.?(?:requests|calls)|(?:quota|limit).?exceeded|throttl", re.IGNORECASE)
_EPOCH = 10**9  # a reset is a time if it is above this, and otherwise a number of seconds


class ApiQuota:
    def __init__(self, run: Run, pacer: Pacer, pacing: Pacing, policy_file: PolicyFile) -> None:
        self._run = run
        self._pacer = pacer
        self._pacing = pacing
        self._policy_file = policy_file

    async def wait(self, url: str) -> None:
        run, api = self._run, self._run.site.manifest.api
        await run.go_on()
        if api and api.quota:
            self._pacer.set_quota(site_of(url), api.quota.calls, api.quota.per_seconds)
        seconds = self._pacer.wait_for(self._policy_file.policy, site_of(url), Channel.API, Kind.READ, run.clock())
        if seconds > LONGEST_WAIT_SECONDS:
            raise Halt(State.FAILED, BUSY)
        if seconds > 0:
            run.note(Channel.API, _WAITING.format(seconds=round(seconds)))
            await run.sleep(seconds)

    def note_read(self, url: str) -> None:
        """The supervisor counts the writes."""
        self._pacer.note_sent(site_of(url), Channel.API, Kind.READ, self._run.clock())

    def note_reply(self, url: str, reply: Reply) -> None:
        wait = reply.headers.get("retry-after")
        if not wait and _none_left(reply) and (reset := _limit_header(reply, "reset")).isdecimal() and len(reset) < 12:
            wait = str(max(1, round(int(reset) - self._run.clock())) if int(reset) > _EPOCH else reset)
        self._pacing.note_reply(url, Channel.API, 429 if says_too_many(reply) else reply.status, wait)


def says_too_many(reply: Reply) -> bool:
    """Some say it with a 403, which then has nothing to do with the token."""
    signs = "retry-after" in reply.headers or _none_left(reply) or _TOO_MANY.search(reply.body[:2000])
    return reply.status == 429 or (reply.status == 403 and bool(signs))


def _none_left(reply: Reply) -> bool:
    return _limit_header(reply, "remaining") == "0"


def _limit_header(reply: Reply, part: str) -> str:
    names = (f"{prefix}-{part}" for prefix in ("x-ratelimit", "ratelimit", "x-rate-limit"))
    return next((reply.headers[name].strip() for name in names if name in reply.headers), "")
