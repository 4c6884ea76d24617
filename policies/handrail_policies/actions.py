"""What the rules are shown, and what they answer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum
from typing import Any, Literal, TypeVar

from handrail_policies.wording import Wording

T = TypeVar("T")


class Risk(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"

    def exceeds(self, other: "Risk") -> bool:
        return list(Risk).index(self) > list(Risk).index(other)


class Kind(StrEnum):
    """What an action does. The policy file names these."""

    READ = "read"
    BACKGROUND = "background"
    BASKET = "basket"
    SIGN_IN = "sign_in"
    PREVIEW = "preview"
    SHIPPING_ADDRESS = "shipping_address"
    MESSAGE = "message"
    EDIT = "edit"
    OTHER = "other"
    PAYMENT = "payment"
    DELETE = "delete"
    SECURITY = "security"
    BULK = "bulk"
    UNREADABLE = "unreadable"
    DISCLOSURE = "disclosure"


class Channel(StrEnum):
    WEB = "web"
    API = "api"
    CUSTOMER_SERVICE = "customer_service"
    OUTSIDE = "outside"


class State(StrEnum):
    """How an action ended, or stands."""

    PROCESSING = "processing"
    CONFIRMED = "confirmed"
    UNCERTAIN = "uncertain"
    FAILED = "failed"
    REFUSED = "refused"
    EXPIRED = "expired"
    WITHDRAWN = "withdrawn"
    UNDONE = "undone"
    CANCELLED = "cancelled"  # only an order
    REFUNDED = "refunded"


NEVER_SENT = frozenset({State.REFUSED, State.EXPIRED, State.WITHDRAWN})
CALLED_OFF = (State.CANCELLED, State.REFUNDED)
CAME_TO_NOTHING = (State.FAILED, State.UNDONE, *CALLED_OFF)


Effect = Literal["read", "basket", "sign_in", "edit", "message", "payment", "delete", "security"]
"""What an agent says that its act does. Each is the name of a `Kind`."""

How = Literal["click", "key", "drag", "script", "tool"]
Look = Literal["", "bin", "danger"]
"""How a page draws a control, which reads the same in every language."""


@dataclass(frozen=True, slots=True)
class Control:
    """What an act used. A script's label is the functions that it calls, and a page's tool's is its name."""

    role: str = ""
    label: str = ""
    how: How = "click"
    detail: str = ""  # the option that it chose, or a tool's description
    consequential: bool = False  # a tool says so of itself
    look: Look = ""


@dataclass(frozen=True, slots=True)
class Field:
    """A form field. A checkbox or radio has its value when ticked, else "". Several choices are joined by newlines."""

    name: str = ""
    label: str = ""
    type: str = "text"
    value: str = ""
    initial: str | None = None  # what it showed before the agent edited it; None if unknown
    id: str = ""
    autocomplete: str = ""
    placeholder: str = ""
    options: tuple[tuple[str, str], ...] = field(default=(), compare=False)  # of a short drop-down: value and text

    @property
    def changed(self) -> bool:
        return self.initial not in (None, self.value)


@dataclass(frozen=True, slots=True)
class Action:
    """A request, with what the page showed around it. A socket message has the method `SEND`."""

    method: str
    url: str
    content_type: str = ""
    body: bytes = b""
    body_whole: bool = True  # False when the browser could not show all of it
    resource_type: str = ""  # Chromium's, in lower case: document, xhr, fetch, ping, image, websocket...
    call: str = ""  # the procedure that a header names, as a server action's does
    page_url: str = ""
    page_title: str = ""
    headings: tuple[str, ...] = ()
    section: str = ""  # the heading that the control itself stands under
    row: str = ""  # the text of the list entry or card that it stands in
    dialog: str = ""
    control: Control | None = None  # of the act that it is blamed on, however long ago that was
    spent: bool = False  # that act has had its own write, or something else explains this one
    effect: Effect | None = None
    fields: tuple[Field, ...] = ()
    page_total: str = ""  # the text that shows the total, as the page wrote it
    has_further_step: bool = False  # the page shows that this is not its checkout's last
    unwatched: bool = False  # the extension is down, so the lack of a click proves nothing
    in_frame: bool = False  # a document that loads in an iframe, not as the tab's own page
    charset: str = ""  # in which the page wrote a form or an address; "" for UTF-8
    submitted: bool = False  # a form that was sent by GET
    sender: str = ""  # the page's address if its own script made it, else that of the other script or frame
    tab_url: str = ""  # where `page_url` is that of a frame
    earlier: bytes = b""  # the record that it saves, as JSON, where the page has read that
    chatter: bool = False  # the site has sent the like again and again with no act
    # `replace` hands this on, so a request is parsed once however often it is described. It dies with the request.
    readings: dict[str, tuple[object, Any]] = field(default_factory=dict, compare=False, repr=False)

    @property
    def writes(self) -> bool:
        return self.method.upper() not in ("GET", "HEAD", "OPTIONS")

    def read_once(self, name: str, read: Callable[["Action"], T], *also: object) -> T:
        """What `read` made of this request, while the request and `also` are the same."""
        basis = (self.method, self.url, self.content_type, self.body, self.body_whole, self.charset, *also)
        kept = self.readings.get(name)
        if kept is None or kept[0] != basis:
            kept = self.readings[name] = (basis, read(self))
        found: T = kept[1]
        return found


@dataclass(frozen=True, slots=True)
class Amount:
    value: Decimal
    currency: str  # an ISO 4217 code, the page's symbol where that is ambiguous, or ""
    source: Literal["request", "page"]
    lesser: tuple[Decimal, ...] = ()  # other figures that may be the true one; `value` is the greatest


@dataclass(frozen=True, slots=True)
class Judgement:
    risk: Risk
    kind: Kind
    reason: Wording
    amount: Amount | None = None
    caused: bool = True  # False for traffic that the page made by itself
    final: bool = False  # a Kind.DELETE that deletes nothing, yet cannot be put back: a merge, a cancelled order
    unsure: bool = False  # a Kind.UNREADABLE that can be read but not placed, with money or deletion in view
