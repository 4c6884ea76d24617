"""Messages between the extension and the app. What the extension says is evidence, never authority."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

VERSION = 1
MAX_MESSAGE_BYTES = 2 * 1024 * 1024
MAX_CARRIED_BYTES = 32 * 1024 * 1024  # in the person's own browser, where bodies and screenshots come this way too
PORTS = (47615, 47616, 47617)  # where the extension looks for the app there
MAX_MESSAGES_A_SECOND = 1000
MAX_BURST = 3000


class Message(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class SeenControl(Message):
    role: str = ""
    label: str = ""  # the accessible name
    how: Literal["click", "key", "drag"] = "click"
    look: Literal["", "bin", "danger"] = ""  # its icon is a bin, or the page styles it as dangerous


class SeenField(Message):
    """A checkbox or radio has its value when ticked, else "". Several choices are joined by newlines."""

    name: str = ""
    label: str = ""
    type: str = "text"  # stays "password" once it has been one; "select" and "textarea" are types too
    value: str = ""
    initial: str | None = None  # what it showed before it was first edited for this action
    id: str = ""
    autocomplete: str = ""
    placeholder: str = ""
    shown: str = ""  # the text of the chosen option
    options: tuple[tuple[str, str], ...] = ()  # of a drop-down as short as one of months or years: value and text


class SeenItem(Message):
    name: str
    quantity: int | None = None


class SeenOrder(Message):
    """What a page says is being bought. A part that it does not show is empty."""

    shop: str = ""
    items: tuple[SeenItem, ...] = ()
    address: str = ""
    invoice_address: str = ""  # only on a page that speaks of no delivery
    payment: str = ""
    renewal: str = ""
    added: str = ""  # the product that the control puts in the basket
    alters_basket: bool = False  # the control takes something out, or changes a quantity
    has_further_step: bool = False  # the page shows that the control is not its checkout's last step


class Scene(Message):
    """What surrounded a control at the moment it was used."""

    page_url: str = ""
    page_title: str = ""
    headings: tuple[str, ...] = ()
    section: str = ""  # the heading that the control itself stands under
    dialog: str = ""
    fields: tuple[SeenField, ...] = ()  # of its form, or else of the region around it
    page_total: str = ""
    order: SeenOrder | None = None
    text: str = ""  # the page's visible text, cut at 20,000 characters
    row: str = ""  # the text of the list entry that the control stands in
    subject: str = ""  # that entry's name
    shape: str = ""  # the control's tag and icon, by which one without a name is known again
    handle: str = ""  # by which its document knows the very element again
    is_in_dialog: bool = False
    charset: str = ""  # in which its form or link is sent


class Opened(Message):
    kind: Literal["opened"] = "opened"
    url: str
    title: str
    fields: tuple[SeenField, ...] = ()  # those that came filled in, so that their values are masked from the start
    order: SeenOrder | None = None


class Clicked(Message):
    """A click, a drag, Enter in a field, or a key outside one."""

    kind: Literal["clicked"] = "clicked"
    control: SeenControl
    scene: Scene
    choice: SeenField | None = None  # the box or drop-down that this click sets, as it will be


class Filled(Message):
    """One for each run of typing, sent before anything that follows it."""

    kind: Literal["filled"] = "filled"
    field: SeenField
    origin: str = ""  # of its frame


class Chosen(Message):
    kind: Literal["chosen"] = "chosen"
    field: SeenField
    scene: Scene = Scene()


class Submitted(Message):
    kind: Literal["submitted"] = "submitted"
    control: SeenControl
    scene: Scene


class Noticed(Message):
    """A toast, an alert or a live region's new text."""

    kind: Literal["noticed"] = "noticed"
    text: str
    tone: Literal["", "success", "error"] = ""  # by its styling


class Private(Message):
    """What the person typed during a pause. It is no step: it is only masked from then on."""

    kind: Literal["private"] = "private"
    field: SeenField


class Touched(Message):
    """Real input that is no step: a click into a field, or whatever the person does during a pause."""

    kind: Literal["touched"] = "touched"
    in_pause: bool = False  # as the page knew it, so that the agent's last input is not taken for the person's


class Challenge(Message):
    """The tab shows a check that needs a person; `vendor` is None once it is solved or gone."""

    kind: Literal["challenge"] = "challenge"
    vendor: str | None


PageEvent = Annotated[
    Opened | Clicked | Filled | Chosen | Submitted | Noticed | Private | Touched | Challenge,
    Field(discriminator="kind"),
]


class Reading(Message):
    """A tab as it stands, without Handrail's banner."""

    kind: Literal["reading"] = "reading"
    url: str
    title: str
    text: str
    invalid_fields: int = 0
    links: tuple[str, ...] = ()
    published: str = ""  # its footers and telephone links, which say how to reach the site
    challenge: str | None = None


Box = tuple[float, float, float, float]  # x, y, width and height, in CSS pixels from the view's corner


class PlacedField(Message):
    field: SeenField
    box: Box


class Layout(Message):
    """Where everything legible is, in the part of a tab that a screenshot shows."""

    kind: Literal["layout"] = "layout"
    mark: str  # names this layout in a later `verify`
    width: float = Field(gt=0)
    height: float = Field(gt=0)
    text: str
    words: tuple[tuple[int, int, Box], ...]  # each one's start and end in `text`, in code points
    fields: tuple[PlacedField, ...]
    covered: tuple[Box, ...]  # always masked: frames that cannot be read, and what the person typed
    control: Box | None = None  # the one last used
    squares: tuple[Box, ...] = ()  # the pictures that could be a QR code
    heading: str = ""  # the title and the main headings, in view or not


class Held(Message):
    """A layout has held, apart from text that changed within its line."""

    kind: Literal["held"] = "held"
    changed: tuple[Box, ...] = ()


class Shown(Message):
    """The page, for an act that uses no control."""

    kind: Literal["shown"] = "shown"
    scene: Scene


class Wanted(Message):
    """A control that was used before."""

    control: SeenControl
    scene: Scene
    refill: bool  # the fields around it get the scene's values
    press: bool


class Aim(Message):
    """It has been found, and can be used."""

    kind: Literal["aim"] = "aim"
    total: str  # the page's, as it is now
    by: Literal["mouse", "enter", "nothing"]  # the input that presses it; with none, a script does
    x: float
    y: float


class Done(Message):
    kind: Literal["done"] = "done"


class Hello(Message):
    type: Literal["hello"] = "hello"
    version: int
    token: str


class Report(Message):
    """Sent again until it is acknowledged; the app takes each `id` once."""

    type: Literal["report"] = "report"
    id: str = Field(max_length=200)
    tab: str  # the tab's CDP target id
    at: float  # milliseconds since the epoch
    event: PageEvent


class Press(Message):
    """A button in the popup. Resuming and stopping are the person's, so the app checks who can have sent them."""

    type: Literal["press"] = "press"
    button: Literal["pause", "take_over", "resume", "stop", "open_timeline", "supervise", "release"]
    tab: str = ""


class Group(Message):
    id: int
    title: str = ""


class Overview(Message):
    """How things stand in the person's own browser."""

    type: Literal["overview"] = "overview"
    watches: bool = False  # for tabs that an agent begins to drive
    driven: dict[str, Group | None] = {}  # those tabs, by their session
    blocked: int = 0  # how many supervised tabs have no guard


class TabState(Message):
    mode: Literal["watching", "waiting", "paused"] = "watching"  # nothing is recorded while paused
    notice: str = ""  # the banner's text; "" for no banner
    for_person: str = ""  # the same in the person's language, if that is another; agents cannot read it
    handed_over: bool = False  # the person may take it for their own: they handed it over, or stopped its agent


class Watch(Message):
    """All supervised tabs, by target id. Nothing is read from any other tab."""

    type: Literal["watch"] = "watch"
    tabs: dict[str, TabState]


class Welcome(Message):
    type: Literal["welcome"] = "welcome"


class Ack(Message):
    type: Literal["ack"] = "ack"
    id: str


Called = Literal["settle", "read", "scene", "layout", "verify", "release", "aim", "refill", "check", "link"]


class Call(Message):
    """`settle` sends on all that a tab has seen. `verify` is done only if the layout `mark` has stood still.

    `release` hands the tab's socket guards the ids in `mark`. With the mark "text", `read` need not look for a check.
    The mark of `aim` is a `Wanted`, and that of `refill` a `Filled`. `link` is done if one lies at the point "x y".
    """

    type: Literal["call"] = "call"
    id: int
    tab: str
    what: Called
    mark: str = ""


Result = Annotated[Done | Reading | Layout | Held | Shown | Aim, Field(discriminator="kind")]


class Reply(Message):
    type: Literal["reply"] = "reply"
    id: int
    result: Result | None


class Ping(Message):
    """Echoed by the app. It keeps the worker alive, and its echo shows that every earlier `Watch` has arrived."""

    type: Literal["ping"] = "ping"
    id: int


ProblemCode = Literal["token", "update_extension", "update_app", "malformed", "too_fast"]


class Problem(Message):
    type: Literal["problem"] = "problem"
    code: ProblemCode
    message: str


class Carried(Message):
    """A DevTools message, to or from `chrome.debugger`."""

    type: Literal["carried"] = "carried"
    message: dict[str, Any]


Hex = Annotated[str, Field(pattern="^(?:[0-9a-f]{2}){16,65}$")]


class Pair(Message):
    """Begins pairing, with the hash of the public key that will follow."""

    type: Literal["pair"] = "pair"
    version: int
    commitment: Hex


class Key(Message):
    type: Literal["key"] = "key"
    key: Hex


class Greet(Message):
    """A paired extension asks the app to prove itself. Its own proof is the token of the hello that follows."""

    type: Literal["greet"] = "greet"
    version: int
    nonce: Hex


class Proof(Message):
    type: Literal["proof"] = "proof"
    nonce: Hex
    proofs: tuple[Hex, ...]  # one for each pairing


FromExtension = Annotated[Hello | Report | Press | Reply | Ping | Carried | Overview, Field(discriminator="type")]
FROM_EXTENSION: TypeAdapter[FromExtension] = TypeAdapter(FromExtension)
ToExtension = Annotated[Welcome | Watch | Ack | Call | Ping | Problem | Carried, Field(discriminator="type")]
FromPairing = Annotated[Pair | Key | Greet, Field(discriminator="type")]
ToPairing = Annotated[Key | Proof | Welcome | Problem, Field(discriminator="type")]
