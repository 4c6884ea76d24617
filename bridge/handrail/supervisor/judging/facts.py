"""All that a judge may know about an action, as values. They hold secrets in clear, so they stay in memory."""

from dataclasses import dataclass, field
from enum import Enum, auto

from handrail.protocol.records import PurchaseRecord, StepRecord
from handrail.supervisor.proposals import Proposal
from handrail.wallet import Card, Item
from handrail.wallet.uses import WalletUse
from handrail_policies.actions import Action, Amount, Field, Judgement, State
from handrail_policies.orders import Order
from handrail_policies.policy import Policy
from handrail_policies.redaction.details import Detail
from handrail_policies.wording import Wording


class Turn(Enum):
    """Whose a request is, which in a pause decides whether it goes."""

    AGENT = auto()  # in a pause it waits for the end
    PERSON = auto()  # the person's own, or their check's: it goes, and its values are not kept
    NOBODY = auto()  # the page sent it during a pause, and it is refused


@dataclass(frozen=True, slots=True)
class Sender:
    """The agent, and what its task may do."""

    agent: str
    sites: tuple[str, ...] = ()  # those that its grant names
    may_visit: bool = True  # the request's address
    practice: bool = False


@dataclass(frozen=True, slots=True)
class FirstHop:
    """The request that a site sent on to this address."""

    judgement: Judgement
    approved: bool
    wallet_use: WalletUse


@dataclass(frozen=True, slots=True)
class Along:
    """The request seems to carry a high write that was held back."""

    judgement: Judgement
    repeats_a_no: bool  # the person refused that one, and nothing new has been pressed


@dataclass(frozen=True, slots=True)
class Scripting:
    """What the agent's own scripts have done in the tab."""

    may_have_sent: bool = False
    may_have_altered: bool = False  # its forms
    written: frozenset[str] = frozenset()  # the email addresses in the form that the agent wrote anywhere


@dataclass(frozen=True, slots=True)
class Found:
    """A personal detail that the request carries."""

    detail: Detail
    had_by: frozenset[str]  # of the request's site and the page's, those that showed it or were given it


@dataclass(frozen=True, slots=True)
class OwnWords:
    """A site gets words that the agent wrote after it had read personal details at another."""

    party: str
    url: str
    source: str  # that other site
    was_refused: bool  # and the agent has written nothing there since


@dataclass(frozen=True, slots=True)
class WalletFacts:
    items: tuple[Item, ...] = ()
    usable: tuple[Item, ...] = ()  # by this agent
    fields: tuple[Field, ...] = ()  # the page's at the press, in whichever frame
    unsent: tuple[Field, ...] = ()  # those of them that no request has been found to carry
    previewed: Card | None = None  # this site has its stand-in from an earlier step, or something made of it
    shop_keeps_cards: bool = False  # it takes the card a step before the order
    refusals: tuple[tuple[str, int], ...] = ()  # by stand-in, how often its site has just refused an item
    follows_password: bool = False  # this page or the one before it has just sent one
    through: frozenset[tuple[str, str]] = (
        frozenset()
    )  # as in `WalletUse`: those to which the person said yes in this task


@dataclass(frozen=True, slots=True)
class OrderAnswer:
    """What the person saw when they said yes to an order."""

    most: Amount | None
    warnings: tuple[Wording, ...]
    over_budget: bool


@dataclass(frozen=True, slots=True)
class OpenOrder:
    """An order of which a step has been sent."""

    line: str  # that step's id
    order: Order
    amount: Amount | None
    steps: frozenset[str | int]  # by which each of its presses is known again
    answer: OrderAnswer | None
    may_be_placed: bool  # that step said that it orders or pays, or the shop has numbered it
    had_means: bool  # it carried a card or a token
    led_on: bool  # its caption says that something follows
    named: frozenset[str] = frozenset()  # the values that its request carried
    page_url: str = ""
    at: tuple[str, int] = ("", 0)  # its tab, and how many addresses had been typed there
    number: str = ""  # what the shop's reply called the order, if the request did not
    was_left: bool = False  # the agent has typed an address since
    line_state: State | None = None
    is_in_doubt: bool = False  # its reply was lost or broken, so it may have charged


@dataclass(frozen=True, slots=True)
class PlacedOrder:
    record: PurchaseRecord
    link: str  # the real one


@dataclass(frozen=True, slots=True)
class Facts:
    proposal: Proposal
    ruled: Judgement  # what the rules make of the request and its page
    sender: Sender
    policy: Policy
    now: float
    fingerprint: str
    turn: Turn = Turn.AGENT
    recurs: bool = False  # its act has sent the like before
    first_hop: FirstHop | None = None
    was_high: Judgement | None = None  # the very same request was, within a day
    along: Along | None = None
    approved_deletion: tuple[str, Action] | None = None  # the one that led to the present page or dialog, by its id
    follows_a_no: bool = False  # the person refused another sort of write of its press, which is still the latest
    lately: tuple[StepRecord, ...] = ()  # payments and refusals, newest first
    open_order: OpenOrder | None = None  # the task's, at this shop
    placed: tuple[PlacedOrder, ...] = ()  # at this shop, if the action may cancel one
    address_changed_at: float | None = None  # by an agent in another task, and no order to it has been approved
    scripting: Scripting = Scripting()
    found: tuple[Found, ...] = ()
    words: OwnWords | None = None
    wallet: WalletFacts = field(default_factory=WalletFacts)
    is_first_write: bool = False  # its act has had no high one of another sort

    @property
    def action(self) -> Action:
        return self.proposal.action

    @property
    def by_person(self) -> bool:
        return self.turn is Turn.PERSON

    @property
    def is_direct(self) -> bool:
        """The agent made the request, and not the page."""
        history = self.proposal.history
        is_typed = bool(history and history.typed) or not self.action.page_url.startswith("http")
        return self.scripting.may_have_sent or (is_typed and not self.by_person)
