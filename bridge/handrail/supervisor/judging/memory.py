"""All that deciding remembers. It is read into facts before the judges, and written only after their verdict."""

import contextlib
import secrets
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

from handrail.journal import Journal
from handrail.protocol.events import Ending
from handrail.supervisor.asking.repeats import Repeats
from handrail.supervisor.judging.disclosure import details_of_item
from handrail.supervisor.judging.facts import Facts, FirstHop, Found, Scripting, Sender, Turn, WalletFacts
from handrail.supervisor.judging.habits import Habits
from handrail.supervisor.judging.held_back import HeldBack
from handrail.supervisor.judging.own_words import find_own_words
from handrail.supervisor.orders.addresses import Addresses
from handrail.supervisor.orders.open_orders import OpenOrders
from handrail.supervisor.orders.receipts import Receipts
from handrail.supervisor.pending import Pending
from handrail.supervisor.policy_file import PolicyFile
from handrail.supervisor.proposals import Clearance, Proposal
from handrail.supervisor.tasks.pauses import Pauses
from handrail.supervisor.tasks.tab_history import TabHistory
from handrail.supervisor.tasks.tasks import Task
from handrail.wallet import Card, Code, Password, Wallet
from handrail.wallet.sealing import is_named_for
from handrail.wallet.swapping import account_for, typed_parts
from handrail.wallet.typed import merged
from handrail_policies.actions import Action, Channel, Field, Kind, Risk
from handrail_policies.bodies import Trouble, read_body
from handrail_policies.cancelling import cancellation_of
from handrail_policies.causes import sort_of
from handrail_policies.earlier_values import record_read
from handrail_policies.policy import PolicyError, Rule
from handrail_policies.policy_edit import add_rule
from handrail_policies.redaction.details import Carried, Detail, Label, own_details, plain
from handrail_policies.risk import judge
from handrail_policies.sameness import essence
from handrail_policies.services import is_tracker
from handrail_policies.sites import party_of, site_of

MOST_SEARCHED = 1_000_000  # characters of a request that is asked about anyway


@dataclass(slots=True)
class _OfTask:
    previewed: dict[str, Card] = field(default_factory=dict)  # by shop
    left: dict[str, Card] = field(default_factory=dict)  # by shop: typed into a page that was left without sending it
    dealt_with: set[str] = field(default_factory=set)  # steps whose typing has been sent
    through: set[tuple[str, str]] = field(default_factory=set)  # as in `WalletUse`, once the person has said yes
    password_page: tuple[str, int] = ("", 0)  # the tab and document of its last write, if that had a password
    carried: set[str] = field(default_factory=set)  # presses whose request with the stand-in has been found
    sealing: dict[int, str] = field(default_factory=dict)  # sorts of request that need typing, and the last press sent
    refused: tuple[str, int] = ("", 0)  # the press to which the person last said no, and the sort of its write
    # By tab: which of its documents may ask again about the approved one.
    deletions: dict[str, tuple[int, tuple[str, Action]]] = field(default_factory=dict)


@dataclass(eq=False, repr=False)
class Memory:
    _journal: Journal
    _policy_file: PolicyFile
    _pauses: Pauses
    _wallet: Wallet
    _repeats: Repeats
    _orders: OpenOrders
    _receipts: Receipts
    _addresses: Addresses
    _fingerprint: Callable[[bytes], str]
    _clock: Callable[[], float]

    def __post_init__(self) -> None:
        self._habits = Habits()
        self._held_back = HeldBack()
        self._saved: list[Detail] = []
        self._keeps_cards: set[str] = set()
        self._tasks: WeakKeyDictionary[Task, _OfTask] = WeakKeyDictionary()

    def set_saved(self, values: Iterable[str]) -> None:
        """The person's own details."""
        self._saved = [detail for value in values for detail in own_details(value)]

    def facts(self, task: Task, proposal: Proposal, first: Clearance | None) -> Facts:
        """It grows with the request's size, so it may be called on another thread."""
        recurs = self._habits.recurs(proposal)
        action, history, is_paused = self._habits.mark(proposal), proposal.history, self._pauses.is_paused(task)
        if history and action.writes and (body := read_body(action)).trouble is None:
            action = replace(action, earlier=record_read(action.url, body.data, history.exchanges))
        proposal = replace(proposal, action=action)
        # With nothing of its body to go by, it is like no other.
        unseen = not action.body_whole and not action.body
        fingerprint = self._fingerprint(secrets.token_bytes() if unseen else essence(action))
        ruled = judge(action)
        was_high = self._repeats.was_high(fingerprint, is_read=ruled.kind is Kind.READ)
        along = self._held_back.along_with(proposal, fingerprint, self._clock())
        may_pay = bool(along) or any(each and each.risk is Risk.HIGH for each in (ruled, was_high, proposal.known))
        facts = Facts(
            proposal,
            ruled,
            Sender(task.grant.agent, task.grant.sites or (), task.may_visit(action.url), task.practice),
            self._policy_file.policy,
            self._clock(),
            fingerprint,
            self._habits.whose(proposal, has_check=self._pauses.needs_person(task)) if is_paused else Turn.AGENT,
            recurs,
            FirstHop(first.judgement, first.approved, first.wallet_use) if first and first.judgement else None,
            was_high,
            along,
            lately=self._journal.payments_and_refusals() if may_pay else (),
            is_first_write=action.writes and self._habits.is_first_write(proposal),
        )
        if cancellation_of(action, ruled):
            facts = replace(facts, placed=self._receipts.at(action.page_url or action.url, practice=task.practice))
        if may_pay and proposal.order:
            facts = replace(facts, address_changed_at=self._addresses.changed_at(task.id, proposal.order))
        if history is None:
            return facts
        loads, deletion = self._of(task).deletions.get(history.tab, (-1, None))
        facts = replace(
            facts,
            approved_deletion=deletion if loads == history.loads else None,
            follows_a_no=self._follows_a_no(task, proposal, history),
            open_order=self._orders.of(task, proposal) if may_pay else None,
            scripting=_scripting(task, action, history),
            wallet=self._of_wallet(task, proposal, history),
        )
        return replace(facts, found=self._found(task, facts), words=find_own_words(task, facts))

    def _follows_a_no(self, task: Task, proposal: Proposal, history: TabHistory) -> bool:
        press, sort = self._of(task).refused
        is_latest = all(each.step_id == press for each in history.gestures[-1:])
        return bool(press) and proposal.click == press and is_latest and sort != sort_of(proposal.action)

    def after_verdict(self, pending: Pending) -> None:
        self._habits.learn(pending.facts, pending.judged)
        notes, action = pending.task.disclosure_notes, pending.action
        notes.note_request(action.url)
        notes.saved = self._saved
        if pending.facts.scripting.may_have_sent and (history := pending.proposal.history):
            notes.note_fetched(history.tab, action.url, action.page_url)
        if pending.verdict.has_stand_in:
            self._of(pending.task).carried.add(pending.proposal.press)
        elif not pending.verdict.wallet_use.items:
            self._note_unsent(pending)

    def _note_unsent(self, pending: Pending) -> None:
        """The shop may by now have what its page made of a stand-in, or the page may have stored that for the next."""
        kept, known, history = self._of(pending.task), pending.facts.wallet, pending.proposal.history
        may_keep = not (pending.verdict.refusal or is_tracker(pending.action.url))
        for card in (item for item in known.usable if isinstance(item, Card)):
            if history and not pending.by_person and (typed := typed_parts(card, known.unsent)):
                if may_keep and is_named_for(card, pending.action, known.fields, typed):
                    kept.previewed[party_of(history.root_url)] = card
                elif pending.proposal.opens_page:
                    kept.left[party_of(history.root_url)] = card

    def note_own_action(self, pending: Pending) -> None:
        """It is no further request of a purchase, which would keep that purchase's line."""
        self._orders.note_judged(pending)
        self._held_back.note_judged(pending)

    def before_sending(self, pending: Pending) -> None:
        action, history, kept = pending.action, pending.proposal.history, self._of(pending.task)
        self._habits.note_sent(pending.proposal)
        self._held_back.note_sent(pending)
        self._receipts.before_sending(pending)
        self._addresses.before_sending(pending)
        pending.task.disclosure_notes.given.update(pending.verdict.discloses)
        if history is None:
            return
        if pending.approved and pending.judged.kind in (Kind.DELETE, Kind.BULK):
            asked_in = -1 if pending.verdict.answered else history.loads + pending.proposal.opens_page
            kept.deletions[history.tab] = (asked_in, (pending.id, action))
        if pending.verdict.wallet_use.parties or pending.by_person:
            for cards in (kept.previewed, kept.left):
                cards.pop(party_of(history.root_url), None)
        elif pending.judged.kind is Kind.PREVIEW:
            for card in (item for item in self._wallet.items if isinstance(item, Card)):
                if account_for(card, action, pending.facts.wallet.fields).found:
                    kept.previewed[party_of(action.url)] = card
        self.note_lent(pending)

    def note_lent(self, pending: Pending) -> None:
        """It is about to be sent."""
        wallet_use = pending.verdict.wallet_use
        if pending.verdict.has_stand_in or wallet_use.to_type or (pending.by_person and not pending.background):
            self._note_dealt_with(pending)
        if wallet_use.to_type:
            self._of(pending.task).carried.add(pending.proposal.press)
            self._of(pending.task).sealing[sort_of(pending.action)] = pending.proposal.press
        if (history := pending.proposal.history) and any(type(item) is Password for item in wallet_use.items):
            self._of(pending.task).password_page = history.tab, history.loads
        elif wallet_use.items or (pending.action.writes and pending.judged.kind not in (Kind.SIGN_IN, Kind.BACKGROUND)):
            self._of(pending.task).password_page = "", 0
        for stand_in, host in wallet_use.through if pending.approved else ():
            self._of(pending.task).through.add((stand_in, host))
            if pending.question and pending.question.kept:
                self._wallet.let_through(stand_in, host)

    def after_answer(self, pending: Pending, ending: Ending) -> None:
        """It holds for the site, even if the page has given this request up."""
        if ending is Ending.DENIED:
            self._of(pending.task).refused = (pending.proposal.click, sort_of(pending.action))
            self._held_back.note_refused(pending)
        writes, words = pending.verdict.writes, pending.task.disclosure_notes.words
        if writes and ending is Ending.APPROVED:
            words.allowed.add(writes.party)
            if pending.question and pending.question.kept and not writes.is_aside:
                self._keep_yes(Rule(site_of(writes.url), own_words=True))
        elif writes and ending in (Ending.DENIED, Ending.EXPIRED):
            words.refused[writes.party] = words.now()

    def until_next_code(self, pending: Pending) -> float:
        """The seconds that it must wait, so as not to carry a code that would be refused."""
        codes = (item for item in pending.verdict.wallet_use.items if isinstance(item, Code) and item.totp)
        return max(map(self._wallet.tries.until_usable, codes), default=0)

    def after_refusal(self, pending: Pending) -> None:
        if pending.verdict.refusal and pending.verdict.refusal.wrong:
            self._wallet.tries.forget(pending.verdict.refusal.wrong)  # each further try needs the person's resume
        if pending.verdict.refusal and pending.verdict.refusal.shop_keeps_cards:
            self._keeps_cards.add(party_of(pending.action.url))

    def _keep_yes(self, rule: Rule) -> None:
        with contextlib.suppress(PolicyError, OSError):  # a broken file is reported already; the next task asks again
            self._policy_file.save(add_rule(self._policy_file.text(), rule))

    def _of(self, task: Task) -> _OfTask:
        return self._tasks.setdefault(task, _OfTask())

    def _note_dealt_with(self, pending: Pending) -> None:
        if history := pending.proposal.history:
            self._of(pending.task).dealt_with.update(gesture.step_id for gesture in history.gestures)
            pending.task.disclosure_notes.placed.pop(history.tab, None)

    def _of_wallet(self, task: Task, proposal: Proposal, history: TabHistory) -> WalletFacts:
        if proposal.opens_page or proposal.action.writes:
            self._wallet.read()
        self._wallet.visit(proposal.action.url, proposal.action.page_url, history.root_url)
        if not (items := self._wallet.items):
            return WalletFacts()
        action, kept = proposal.action, self._of(task)
        left = kept.left.get(party_of(history.root_url))
        return WalletFacts(
            items,
            tuple(item for item in items if self._wallet.may_use(item, task.grant.id)),
            *self._fields(task, proposal, history),
            kept.previewed.get(party_of(action.url))
            or (left if left and is_named_for(left, action, action.fields) else None),
            party_of(history.root_url) in self._keeps_cards,
            self._wallet.tries.refusals(items),
            self._of(task).password_page in ((history.tab, history.loads), (history.tab, history.loads - 1)),
            frozenset(self._of(task).through),
        )

    def _fields(
        self, task: Task, proposal: Proposal, history: TabHistory
    ) -> tuple[tuple[Field, ...], tuple[Field, ...]]:
        """A page may put a hash in a field's place as it is sent, so what was typed before the press counts."""
        kept, action, press = self._of(task), proposal.action, proposal.press
        again = kept.sealing.get(sort_of(action), press) != press if kept.sealing else False
        steps = [gesture.step_id for gesture in history.gestures]
        before = history.gestures[: steps.index(press) + 1] if press in steps and not action.spent else history.gestures
        fresh = [gesture for gesture in before if again or gesture.step_id not in kept.dealt_with]
        typed = [*task.disclosure_notes.placed.get(history.tab, ()), *(each.sets for each in fresh if each.sets)]
        fields = merged(action.fields, typed)
        if history.is_typed_in or (press and press in kept.carried and not again and not action.spent):
            return fields, ()
        return fields, fields if len(fresh) == len(before) else merged((), typed)

    def _found(self, task: Task, facts: Facts) -> tuple[Found, ...]:
        """Of a request that the page made, only what the agent wrote counts."""
        proposal, action, notes, direct = facts.proposal, facts.action, task.disclosure_notes, facts.is_direct
        # An errand and an undo send what the person's own manifest or earlier values say.
        if proposal.channel is not Channel.WEB or task.paced or proposal.undo_of:
            return ()
        if not direct and (facts.by_person or not notes.written):
            return ()
        others = (item for item in facts.wallet.items if isinstance(item, Card) or not item.is_for(action.url))
        own = [*self._saved, *(detail for item in others for detail in details_of_item(item))]
        known = [each for each in (*own, *notes.sources(party_of(action.url))) if direct or notes.has_written(each.key)]
        if not (direct or known or notes.may_have_written_card()):
            return ()
        body = read_body(action)
        is_cut = body.trouble in (Trouble.OVERSIZED, Trouble.PARTIAL) and facts.ruled.risk is Risk.HIGH
        text = body.text[: MOST_SEARCHED if is_cut else None]
        carried = Carried(f"{action.url}\n{text}\n{proposal.besides if direct else ''}")
        cards = [card for card in carried.card_numbers() if direct or notes.has_written(card.key)]
        details = {detail.key: detail for detail in (*cards, *known) if detail.key in carried}.values()

        def has(party: str, detail: Detail) -> bool:
            if (detail.key, party) in notes.given:
                return True
            if detail in own or detail.label is Label.CARD:
                return notes.has_shown(party, detail.key)
            return party in notes.sources(party).get(detail, ())

        parties = {party_of(action.url), party_of(action.page_url)}
        return tuple(Found(each, frozenset(party for party in parties if has(party, each))) for each in details)


def _scripting(task: Task, action: Action, history: TabHistory) -> Scripting:
    notes = task.disclosure_notes
    emails = (each.value for each in action.fields if "@" in each.value) if history.tab in notes.altered else ()
    written = frozenset(email for email in emails if notes.has_written(plain(email)))
    return Scripting(notes.is_scripted(action.url, history.tab), history.tab in notes.altered, written)
