"""Writes steps to the journal. Everything passes the redactor here, on its way in."""

import contextlib
from collections import OrderedDict
from collections.abc import Callable, Iterable
from dataclasses import replace

from handrail.journal import Journal, JournalFault
from handrail.journal.pictures import digest_in, digest_of
from handrail.protocol.events import Events, StepAdded, StepChanged, Trouble
from handrail.protocol.records import ActionRecord, Change, StepKind, StepRecord
from handrail.supervisor.pending import Pending, Values
from handrail.supervisor.tasks.tasks import Task, new_id
from handrail_policies.actions import Action, Channel, Field, Kind
from handrail_policies.amounts import format_amount
from handrail_policies.bodies import read_pairs
from handrail_policies.orders import Order
from handrail_policies.redaction import Redactor
from handrail_policies.redaction.memory import put_last
from handrail_policies.sentences import confirmed_summary, summary
from handrail_policies.sites import host_of
from handrail_policies.wording import Wording

MAX_TEXT = 2000
MAX_PAIRS = 200
MAX_LEGIBLE = 2000  # pictures whose text is remembered
BACKGROUND_SECONDS = 10  # background writes to one address are recorded once in this time
TICKED, UNTICKED = "☑", "☐"


class Timeline:
    def __init__(self, journal: Journal, redactor: Redactor, events: Events, clock: Callable[[], float]) -> None:
        self._journal = journal
        self._redactor = redactor
        self._events = events
        self._clock = clock
        self.language = "en"  # the window's, if there is one
        self._legible: OrderedDict[str, str] = OrderedDict()  # by a picture's digest
        self._background_seen: dict[tuple[str, str], float] = {}

    def say(self, words: Wording) -> str:
        """For what is kept in one language only: a name, a goal or a result."""
        return words.say(self.language)

    def note(
        self,
        task: Task,
        kind: StepKind,
        sentence: Wording,
        *,
        url: str = "",
        input: str = "",
        result: str = "",
        channel: Channel = Channel.WEB,
        background: bool = False,
        at: float | None = None,
    ) -> str:
        """Add a step that changes nothing on a site, and return its id. A journal fault is reported, not raised."""
        step = StepRecord(
            new_id(),
            task.id,
            at or self._clock(),
            kind,
            site=self._site(url),
            sentence=self.mask_sentence(sentence),
            channel=channel,
            url=self._url(url),
            input=self.mask(input),
            result=self.mask(result),
            why="" if background else self.mask(task.why),
            background=background,
        )
        try:
            self._add(step)
        except JournalFault as fault:
            self._events.emit(Trouble(Wording.verbatim(str(fault))))
        return step.id

    def note_later(self, task_id: str, sentence: Wording) -> None:
        """For a task that may have ended long ago. The sentence quotes only what is stored already."""
        with contextlib.suppress(JournalFault):
            self._add(StepRecord(new_id(), task_id, self._clock(), StepKind.NOTE, sentence))

    def reword(self, task_id: str, step_id: str, kind: StepKind, sentence: Wording) -> None:
        """A step has turned out to be more than it seemed."""
        try:
            self._journal.update_step(step_id, kind=kind, sentence=self.mask_sentence(sentence))
        except JournalFault:
            return  # the step's own write has reported it
        self._events.emit(StepChanged(task_id, step_id))

    def is_worth_recording(self, pending: Pending) -> bool:
        """Of an action that simply runs."""
        if pending.verdict.discloses or pending.verdict.wallet_use.items:
            return True
        if not pending.background:
            return pending.judgement.kind is not Kind.READ
        now, key = self._clock(), (pending.task_id, pending.action.url.partition("?")[0])
        if pending.by_person or now - self._background_seen.get(key, float("-inf")) < BACKGROUND_SECONDS:
            return False
        self._background_seen = {k: at for k, at in self._background_seen.items() if now - at < BACKGROUND_SECONDS}
        self._background_seen[key] = now
        return True

    def prepare(self, pending: Pending) -> None:
        """The slow part of `record`, which may run on another thread."""
        self.learn(pending.action)
        if not pending.by_person:
            pending.stored = self.values(pending.action)

    def record(self, pending: Pending, *, background: bool = False) -> None:
        """Add an action. A journal fault is raised, since what cannot be recorded is not sent."""
        action, judgement = pending.action, pending.judgement
        site, order = self._site(action.url), shown_order(pending.order or Order(), self.mask)
        if not pending.verdict.name.summary and (done := confirmed_summary(action, judgement)):
            pending.once_confirmed = self.mask_sentence(done)
        record = ActionRecord(
            judgement.risk,
            judgement.kind,
            self.mask_sentence(judgement.reason),
            action.method[:20],
            self._url(action.url.partition("?")[0] if pending.by_person else action.url),
            page_url=self._url(action.page_url),
            amount=format_amount(judgement.amount) if judgement.amount else "",
            request=pending.stored.pairs,
            changes=pending.stored.changes,
            fingerprint=pending.fingerprint,
            undo_of=pending.proposal.undo_of,
            cost=judgement.amount,
            shop=order.shop,
            shop_site=order.site,
            items=order.items,
            practice=pending.task.practice,
        )
        self._add(
            StepRecord(
                pending.id,
                pending.task_id,
                self._clock(),
                StepKind.ACTION,
                self.mask_sentence(pending.verdict.name.summary or summary(action, judgement)),
                pending.proposal.channel,
                site,
                record.url,
                why=self.mask(pending.why) if judgement.caused else "",
                background=background or pending.background,
                action=record,
            )
        )

    def illustrate(
        self, task_id: str, step_id: str, picture: bytes | None, outline: tuple[float, float, float, float] | None
    ) -> None:
        """Give a step its picture, which has been masked already."""
        try:
            stored = {"picture": self._journal.add_picture(task_id, picture)} if picture else {}
            self._journal.update_step(step_id, outline=outline, **stored)
        except JournalFault:
            return  # the step's own write has reported it
        self._events.emit(StepChanged(task_id, step_id))

    def note_legible(self, picture: bytes, text: str) -> None:
        """Some of it may turn out to be a secret."""
        put_last(self._legible, digest_of(picture), text, MAX_LEGIBLE)

    def pictures_showing(self, task_id: str, mask: Callable[[str], str]) -> set[str]:
        stored = {step.picture for step in self._journal.steps(task_id) if step.picture}
        return {each for each in stored if mask(text := self._legible.get(digest_in(each), "")) != text}

    def learn(self, action: Action) -> None:
        """Remember the secret and personal values of a request, so that they are masked from now on."""
        for field in action.fields:
            self._redactor.learn(field)
        for name, value in read_pairs(action)[:MAX_PAIRS]:
            if not (action.control and action.control.role == "button" and value == action.control.label):
                self._redactor.learn(Field(name=name, value=value, type="hidden"))

    def mask(self, text: str) -> str:
        # Cut after masking, and far before it: a cut through a card number would hide it from the search.
        return self._redactor.text(text[: MAX_TEXT * 4])[:MAX_TEXT] if text else ""

    def mask_sentence(self, sentence: Wording) -> Wording:
        return sentence.map(self.mask)

    def values(self, action: Action, *, live: bool = False) -> Values:
        return Values(self._pairs(action, live=live), self.changes(action.fields, live=live))

    def _pairs(self, action: Action, *, live: bool) -> tuple[tuple[str, str], ...]:
        # A field's own type and label say more than the name that it is sent under.
        fields = {field.name: field for field in action.fields if field.name}
        show = self._redactor.live_value if live else self._redactor.value
        pairs = [(name[:MAX_TEXT], value[: MAX_TEXT * 4]) for name, value in read_pairs(action)[:MAX_PAIRS]]
        return tuple(
            (key, (show(fields[name]) if name in fields and fields[name].value == value else masked)[:MAX_TEXT])
            for (name, value), (key, masked) in zip(pairs, self._redactor.pairs(pairs, live=live), strict=True)
        )

    def changes(self, fields: Iterable[Field], *, live: bool = False) -> tuple[Change, ...]:
        show = self._redactor.live_value if live else self._redactor.value

        def shown(field: Field, value: str) -> str:
            if field.type in ("checkbox", "radio"):
                return TICKED if value else UNTICKED
            as_then = replace(field, value=dict(field.options).get(value) or value, initial=None, options=())
            return show(as_then)[:MAX_TEXT] if value else ""

        return tuple(
            Change(
                self.mask(field.label or field.placeholder or field.name),
                shown(field, field.initial),
                shown(field, field.value),
            )
            for field in fields
            if field.type != "hidden" and field.initial is not None and field.initial != field.value
        )[:MAX_PAIRS]

    def _add(self, step: StepRecord) -> None:
        self._journal.add_step(step)
        self._events.emit(StepAdded(step))

    def _url(self, url: str) -> str:
        return self._redactor.url(url[: MAX_TEXT * 4])[:MAX_TEXT] if url else ""

    def _site(self, url: str) -> str:
        host = host_of(url) if url else ""
        if host:
            self._redactor.keep_readable(host)
        return host


def shown_order(order: Order, mask: Callable[[str], str]) -> Order:
    items = tuple(replace(item, name=mask(item.name)) for item in order.items)
    shop, address, payment, renewal = map(mask, (order.shop, order.address, order.payment, order.renewal))
    return replace(order, shop=shop, items=items, address=address, payment=payment, renewal=renewal)
