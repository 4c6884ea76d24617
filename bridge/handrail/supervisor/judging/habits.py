"""What each site sends by itself, learnt while Handrail runs, and which acts have had their write."""

from dataclasses import dataclass, replace
from typing import TypeVar

from handrail.supervisor.judging.facts import Facts, Turn
from handrail.supervisor.proposals import Proposal
from handrail_policies.actions import Action, Judgement, Kind, Risk
from handrail_policies.causes import is_checks_own, numbered_in, records_of, shape_of, sort_of, values_of
from handrail_policies.risk import judge
from handrail_policies.subjects import is_heartbeat

ENOUGH = 3  # times with no act, after which a shape is the site's chatter
MOST_SHAPES = 50  # of one sort
MOST_KEPT = 2000  # of each thing; the oldest go first

K = TypeVar("K")
V = TypeVar("V")


@dataclass(frozen=True, slots=True)
class _Shape:
    times: int = 0
    steady: frozenset[int] = frozenset()  # the values that it had every time
    was_grave: bool = False


@dataclass(frozen=True, slots=True)
class _Sighting:
    """The last write of one sort from one document."""

    click: str
    records: int
    by_itself: tuple[int | None, ...]  # the shapes in which this sort has come with no act, since it was last high
    turn: Turn
    touches: int
    predates_person: bool  # the page sent the like before the person did anything


class Habits:
    def __init__(self) -> None:
        self._shapes: dict[int, _Shape] = {}
        self._sightings: dict[tuple[str, int, int], _Sighting] = {}
        self._blamed: dict[str, dict[int, bool]] = {}  # by act: the sorts of its high writes, and whether one was sent

    def mark(self, proposal: Proposal) -> Action:
        """The action, marked where something other than its act explains it."""
        action, history = proposal.action, proposal.history
        if history is None or (shape := shape_of(action)) is None:
            return action
        blamed, last = self._blamed.get(proposal.click, {}), self._last(proposal)
        # Once an act's own write has gone, the page tidies up. What it sends elsewhere must speak for itself.
        has_its_own = bool(blamed) and sort_of(action) not in blamed
        came_before = last is not None and shape in last.by_itself
        if (has_its_own and any(blamed.values())) or (came_before and (has_its_own or not history.after_grave)):
            action = replace(action, spent=True)
        known = self._shapes.get(shape, _Shape())
        if known.times < ENOUGH or known.was_grave or action.control is None:
            return action  # with no act there is nothing to inherit, and a script's message is still a message
        is_as_ever = bool(known.steady) and known.steady <= values_of(action) and numbered_in(action) <= known.steady
        return replace(action, chatter=True) if is_as_ever or not history.after_grave else action

    def is_first_write(self, proposal: Proposal) -> bool:
        return not self._blamed.get(proposal.click, {}).keys() - {sort_of(proposal.action)}

    def recurs(self, proposal: Proposal) -> bool:
        last = self._last(proposal)
        return last is not None and (last.click, last.records) == (proposal.click, records_of(proposal.action))

    def whose(self, proposal: Proposal, *, has_check: bool) -> Turn:
        """For a request during a pause."""
        action, history = proposal.action, proposal.history
        if history is None or not proposal.came_in_pause:
            return Turn.AGENT
        last = self._last(proposal)
        if not action.writes or proposal.redirected or (has_check and is_checks_own(action)):
            return Turn.PERSON
        if proposal.agent_is_loose:
            return Turn.NOBODY
        is_theirs = last is None or (last.turn is not Turn.NOBODY and history.touches > last.touches)
        if history.touches and (is_theirs or (last is not None and not last.predates_person)):
            return Turn.PERSON
        alone = judge(replace(action, control=None, effect=None, page_total="", dialog="", fields=()))
        if alone.kind is Kind.READ or (action.method == "SEND" and is_heartbeat(action)):
            return Turn.PERSON  # it changes nothing, and the page would break without it
        is_owed = action.control is not None and not (action.spent or action.chatter) and not self.recurs(proposal)
        began_with_check = last is None or last.turn is Turn.PERSON
        if has_check and began_with_check and (alone.kind is Kind.SIGN_IN or (alone.risk is Risk.LOW and not is_owed)):
            return Turn.PERSON
        return Turn.AGENT if is_owed else Turn.NOBODY

    def learn(self, facts: Facts, judged: Judgement) -> None:
        proposal, action, history = facts.proposal, facts.action, facts.proposal.history
        if history is None or not action.writes:
            return
        last, is_high = self._last(proposal), judged.risk is Risk.HIGH
        only_moved = action.control is not None and action.control.role in ("link", "tab")
        no_act = action.control is None or action.spent or action.chatter or facts.recurs or only_moved
        by_itself = no_act and not (is_high or history.after_grave or facts.by_person)
        shapes = last.by_itself if last and not is_high else ()
        if by_itself and shape_of(action) not in shapes:
            shapes = (*shapes[1 - MOST_SHAPES :], shape_of(action))
        sighting = _Sighting(
            proposal.click,
            records_of(action),
            shapes,
            facts.turn,
            history.touches,
            last.predates_person if last else not history.touches,
        )
        _keep(self._sightings, (history.tab, history.loads, sort_of(action)), sighting)
        if is_high and proposal.click:
            _keep(self._blamed, proposal.click, {sort_of(action): False} | self._blamed.get(proposal.click, {}))
        if (shape := shape_of(action)) is None:
            return
        known = self._shapes.get(shape, _Shape())
        if is_high and known.times < ENOUGH:
            _keep(self._shapes, shape, replace(known, was_grave=True))
        elif by_itself:
            steady = known.steady & values_of(action) if known.times else values_of(action)
            _keep(self._shapes, shape, replace(known, times=known.times + 1, steady=steady))

    def note_sent(self, proposal: Proposal) -> None:
        if (blamed := self._blamed.get(proposal.click)) and sort_of(proposal.action) in blamed:
            self._blamed[proposal.click] = blamed | {sort_of(proposal.action): True}

    def _last(self, proposal: Proposal) -> _Sighting | None:
        history = proposal.history
        if history is None or not proposal.action.writes:
            return None
        return self._sightings.get((history.tab, history.loads, sort_of(proposal.action)))


def _keep(kept: dict[K, V], key: K, value: V) -> None:
    kept.pop(key, None)
    kept[key] = value
    if len(kept) > MOST_KEPT:
        del kept[next(iter(kept))]
