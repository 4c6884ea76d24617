"""What judges can find, and the one function that folds it into a verdict."""

from dataclasses import dataclass, field, replace
from typing import assert_never

from handrail.wallet import Password
from handrail.wallet.uses import WalletUse
from handrail_policies.actions import Judgement
from handrail_policies.orders import Item, Order
from handrail_policies.wording import Wording, paragraph


@dataclass(frozen=True, slots=True)
class Is:
    """What the action is, in place of what it was taken for."""

    judgement: Judgement


@dataclass(frozen=True, slots=True)
class Remark:
    """One more sentence of its reason."""

    text: Wording


@dataclass(frozen=True, slots=True)
class Warn:
    text: Wording


@dataclass(frozen=True, slots=True)
class Ask:
    """The person is asked, whatever the policy would let run."""

    shown_as: Judgement | None = None


@dataclass(frozen=True, slots=True)
class Answered:
    """The person has said yes to this already."""

    warnings: tuple[Wording, ...] = ()  # those that they saw
    over_budget: bool = False


@dataclass(frozen=True, slots=True)
class Continues:
    """It is a further step of an order or a deletion, whose line it takes over."""

    line: str
    was_step: bool  # that line was not the order, even if this one is never sent
    items: tuple[Item, ...] = ()  # what that step showed, for a page that only takes the money


@dataclass(frozen=True, slots=True)
class Ends:
    """It cancels that order, or asks for its refund."""

    order_id: str
    is_partial: bool


@dataclass(frozen=True, slots=True)
class Name:
    """Words in place of the rules' own."""

    headline: Wording | None = None  # Handrail's alone, so it is not masked
    question: Wording | None = None
    summary: Wording | None = None


@dataclass(frozen=True, slots=True)
class Refuse:
    """It is not sent, whatever the policy says."""

    why: Wording
    hand_over: Wording | None = None  # what the person is then asked to do in the page
    shop_keeps_cards: bool = False
    wrong: Password | None = None  # its site has refused it, which the person is told


@dataclass(frozen=True, slots=True)
class Lend:
    """The wallet's real values go with it."""

    wallet_use: WalletUse
    payment: str = ""  # names the card: the page knows only the stand-in's last digits


@dataclass(frozen=True, slots=True)
class StandInSent:
    """The request holds the stand-in that was typed, so later ones are not searched for what became of it."""


@dataclass(frozen=True, slots=True)
class Disclose:
    given: tuple[tuple[str, str], ...]  # each personal detail's key, and who gets it
    stands_alone: bool = False


@dataclass(frozen=True, slots=True)
class Writes:
    """Approving lets the agent send its own words to this site."""

    party: str
    url: str
    is_aside: bool  # the question is about something else
    stands_alone: bool


@dataclass(frozen=True, slots=True)
class NewSite:
    host: str


Finding = (
    Is
    | Remark
    | Warn
    | Ask
    | Answered
    | Continues
    | Ends
    | Name
    | Refuse
    | Lend
    | StandInSent
    | Disclose
    | Writes
    | NewSite
)


@dataclass(frozen=True, slots=True)
class Verdict:
    """What an action is, before the person's policy says what to do with it."""

    judgement: Judgement
    order: Order | None = None  # what the page says is bought, should this be a payment
    name: Name = Name()
    warnings: tuple[Wording, ...] = ()
    ask: Ask | None = None
    answered: Answered | None = None
    continues: Continues | None = None
    ends: Ends | None = None
    refusal: Refuse | None = None
    wallet_use: WalletUse = field(default_factory=WalletUse)
    has_stand_in: bool = False
    discloses: tuple[tuple[str, str], ...] = ()
    stands_alone: bool = False  # no answer about a purchase or an earlier hop covers it
    writes: Writes | None = None
    new_site: str | None = None  # approving lets the task onto this site


def fold(verdict: Verdict, finding: Finding) -> Verdict:
    match finding:
        case Is(judgement):
            return replace(verdict, judgement=judgement)
        case Remark(text):
            reason = paragraph(verdict.judgement.reason, text)
            return replace(verdict, judgement=replace(verdict.judgement, reason=reason))
        case Warn(text):
            return replace(verdict, warnings=(*verdict.warnings, text))
        case Ask(shown_as):
            return replace(verdict, ask=finding if shown_as else verdict.ask or finding)
        case Answered():
            return replace(verdict, answered=finding)
        case Continues(items=items):
            order = verdict.order
            if order and items and not order.items:
                order = replace(order, items=items, earlier=order.earlier | {"items"})
            return replace(verdict, continues=finding, order=order)
        case Ends():
            return replace(verdict, ends=finding, stands_alone=True)
        case Name(headline, question, summary):
            was = verdict.name
            return replace(
                verdict, name=Name(headline or was.headline, question or was.question, summary or was.summary)
            )
        case Refuse():
            return replace(verdict, refusal=finding)
        case Lend(wallet_use, payment):
            order = replace(verdict.order, payment=payment) if verdict.order and payment else verdict.order
            return replace(verdict, wallet_use=wallet_use, order=order)
        case StandInSent():
            return replace(verdict, has_stand_in=True)
        case Disclose(given, stands_alone):
            return replace(verdict, discloses=given, stands_alone=stands_alone or verdict.stands_alone)
        case Writes():
            return replace(verdict, writes=finding, stands_alone=verdict.stands_alone or finding.stands_alone)
        case NewSite(host):
            return replace(verdict, new_site=host)
        case _:
            assert_never(finding)
