"""How long to wait before the next action on a site. `now` is Unix time, passed in."""

from collections import deque
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime

from handrail_policies.actions import Channel, Kind
from handrail_policies.policy import Policy
from handrail_policies.sites import is_within

# The steps that lead up to an action. Back-off and quotas still apply to them.
_UNPACED = frozenset({Kind.READ, Kind.BACKGROUND, Kind.BASKET, Kind.SIGN_IN, Kind.PREVIEW})
_LONGEST_RETRY_AFTER = 86_400.0
_FORGIVEN_AFTER = 7_200.0
_REMEMBERED_CALLS = 10_000


@dataclass(frozen=True, slots=True)
class _Pushback:
    at: float
    count: int
    retry_after: float | None


class Pacer:
    def __init__(self) -> None:
        self._sent: dict[tuple[str, Channel, Kind], float] = {}
        self._pushbacks: dict[tuple[str, Channel], _Pushback] = {}
        self._quotas: dict[str, tuple[int, float]] = {}
        self._calls: dict[str, deque[float]] = {}

    def wait_for(self, policy: Policy, site: str, channel: Channel, kind: Kind, now: float) -> float:
        """Seconds until such an action may be sent; 0 if it may go now."""
        waits = [0.0]
        if (sent := self._sent.get((site, channel, kind))) is not None:
            waits.append(_remaining(sent, _interval(policy, site, channel, kind), now))
        if pushback := self._pushbacks.get((site, channel)):
            doubled = policy.pacing.backoff_seconds * 2 ** min(pushback.count - 1, 30)
            backoff = min(doubled, policy.pacing.longest_backoff_seconds)
            waits.append(
                _remaining(pushback.at, backoff if pushback.retry_after is None else pushback.retry_after, now)
            )
        if channel is Channel.API and site in self._quotas:
            calls, per_seconds = self._quotas[site]
            if len(times := self._calls.get(site, ())) >= calls:
                waits.append(_remaining(times[-calls], per_seconds, now))
        return max(waits)

    def note_sent(self, site: str, channel: Channel, kind: Kind, now: float) -> None:
        self._sent[site, channel, kind] = now
        if channel is Channel.API:
            self._calls.setdefault(site, deque(maxlen=_REMEMBERED_CALLS)).append(now)

    def note_pushback(self, site: str, channel: Channel, now: float, retry_after: str | None = None) -> None:
        """The site said "too many". Its `Retry-After` is obeyed; without one, the wait doubles each time."""
        earlier = self._pushbacks.get((site, channel))
        count = earlier.count + 1 if earlier and now - earlier.at < _FORGIVEN_AFTER else 1
        self._pushbacks[site, channel] = _Pushback(now, count, _read_retry_after(retry_after, now))

    def note_accepted(self, site: str, channel: Channel) -> None:
        """The site took an action, so the next back-off starts short again."""
        self._pushbacks.pop((site, channel), None)

    def set_quota(self, site: str, calls: int, per_seconds: float) -> None:
        if calls < 1 or not per_seconds > 0:
            raise ValueError("A quota needs at least one call, in more than zero seconds.")
        self._quotas[site] = (min(calls, _REMEMBERED_CALLS), per_seconds)


def _remaining(since: float, length: float, now: float) -> float:
    """Never longer than `length`, even if the clock was set back."""
    return min(length, since + length - now)


def _interval(policy: Policy, site: str, channel: Channel, kind: Kind) -> float:
    for rule in reversed(policy.rules):
        # The pacer knows a site by its registrable domain, so a rule for one of its hosts counts too.
        on_site = not rule.site or is_within(site, rule.site) or is_within(rule.site, site)
        if rule.pace is not None and on_site and (kind in rule.kinds if rule.kinds else kind not in _UNPACED):
            return rule.pace
    if kind in _UNPACED:
        return 0.0
    pacing = policy.pacing
    usual = {Channel.WEB: pacing.web, Channel.API: pacing.api, Channel.CUSTOMER_SERVICE: pacing.customer_service}
    return usual.get(channel, 0.0)


def _read_retry_after(header: str | None, now: float) -> float | None:
    text = (header or "").strip()
    try:
        if text.replace(".", "", 1).isdecimal():
            seconds = float(text)
        else:
            date = parsedate_to_datetime(text)
            seconds = date.replace(tzinfo=date.tzinfo or UTC).timestamp() - now
    except (ValueError, OverflowError):
        return None
    return min(max(seconds, 0.0), _LONGEST_RETRY_AFTER)
