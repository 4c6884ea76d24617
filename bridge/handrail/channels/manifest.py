"""A site's manifest: what each channel can do there. A person writes it, in YAML or JSON."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self
from urllib.parse import urljoin, urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, model_validator

from handrail.channels.documents import parse_json_or_yaml, validate
from handrail.channels.mappings import names_in
from handrail.protocol.lenient import Filled, Folded, Lenient, Name, Text, as_list, fold, fold_keys, nearest
from handrail_policies.actions import Kind
from handrail_policies.wording import Wording

VERSION = 1
SUPPORT_POLL_SECONDS = 30
MESSAGE_PARTS = ("subject", "text", "credential", "user_ref", "order_number", "priority")


def _address(*schemes: str) -> AfterValidator:
    def check(url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in schemes or not parts.hostname or parts.port == 0 or parts.username:
            raise ValueError(f"“{url[:80]}” must be an address such as {schemes[0]}://shop.example.")
        return url

    return AfterValidator(check)


WebAddress = Annotated[Filled, _address("https", "http")]
Mailbox = Annotated[Filled, Field(pattern=r"^[^\s@<>,;\"()]+@[^\s@<>,;\"()]+$")]
Words = Annotated[
    tuple[Name, ...], BeforeValidator(lambda given: given.split(",") if isinstance(given, str) else given)
]
_Named = BeforeValidator(fold_keys)


class Label(Lenient):
    """`Post code`, or `{en: Post code, zh: 邮编}`."""

    en: Filled
    zh: Text = ""

    @property
    def wording(self) -> Wording:
        return Wording.given({"en": self.en, "zh": self.zh})


Labelled = Annotated[Label, BeforeValidator(lambda given: {"en": given} if isinstance(given, str) else given)]


class Control(Lenient):
    """Found by its role and accessible name. A bare string is the name."""

    name: Filled
    role: Name | None = None
    nth: int | None = Field(None, ge=1)  # which of several alike
    value: Text | None = None  # a field's mapping; by default, the field of the same key


Found = Annotated[Control, BeforeValidator(lambda given: {"name": given} if isinstance(given, str) else given)]


class PageState(Lenient):
    path: Text = ""  # may hold *
    has: tuple[Found, ...] = ()
    text: Text = ""

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.path or self.has or self.text):
            raise ValueError("A state needs a path, a text or controls that it has.")
        return self


class Call(Lenient):
    operation: Filled  # an operationId, or "PUT /address"
    parameters: dict[str, JsonValue] = {}
    body: JsonValue = None


class ReadBack(Call):
    values: dict[str, Filled] = Field(min_length=1)  # where in the answer, and the mapping that stands there
    where: dict[str, Filled] = {}  # picks one entry of a list, and `values` are then looked for in that entry
    items: Text = ""  # where that list is; by default, the answer itself
    next: Text = ""  # where the next page's address or cursor is; by default, the Link header or a usual key
    cursor: Text = ""  # the parameter that takes it, if it is a cursor


class Job(Lenient):
    """How to follow what a site has only accepted."""

    id: Filled = "id"  # where the first answer gives it
    poll: Call | None = None  # may use {id}; by default, the answer's Location
    status: Filled = "status"
    reply: Text = ""  # where a desk's words are
    done: Words = ("completed", "complete", "done", "succeeded", "success", "resolved", "solved")
    failed: Words = ("failed", "error", "rejected", "declined", "cancelled", "canceled")


class ByApi(Lenient):
    write: Call | None = None
    read_back: ReadBack | None = None
    inverse: Call | None = None  # may use {old.PATH} from the read-back, and {reply.PATH} from the write's answer
    job: Job = Job()


class ByWeb(Lenient):
    page: Filled
    via: tuple[Found, ...] = ()  # links to follow from the page to the form
    loaded: Name | None = None
    fields: Annotated[dict[str, Found], _Named] = {}
    submit: Found
    saved: Name | None = None
    read_back: bool = True  # the form, opened again, shows what was saved

    def mappings(self) -> list[tuple[str, Control]]:
        return [(f"{{{key}}}" if each.value is None else each.value, each) for key, each in self.fields.items()]


class Capability(Lenient):
    title: Labelled
    kind: Annotated[Kind, Folded] = Kind.OTHER
    fields: Annotated[dict[str, Labelled], _Named] = {}
    api: ByApi = ByApi()
    web: ByWeb | None = None
    customer_service: bool = True

    @model_validator(mode="after")
    def _uses_its_own_fields(self) -> Self:
        if self.kind in (Kind.READ, Kind.BACKGROUND):
            raise ValueError(f"A capability changes something, so its kind cannot be {self.kind}.")
        for place, template, extra in self._templates():
            for name in names_in(template):
                if name not in self.fields and name.partition(".")[0] not in extra:
                    raise ValueError(f"{place} uses “{name}”, which is not in fields. {nearest(name, self.fields)}")
        if self.api.inverse and not self.api.read_back:
            raise ValueError("An inverse needs a read_back, to know what to put back and whether that worked.")
        return self

    def _templates(self) -> Iterator[tuple[str, Any, tuple[str, ...]]]:
        for place, call, extra in (
            ("api.write", self.api.write, ()),
            ("api.read_back", self.api.read_back, ()),
            ("api.inverse", self.api.inverse, ("old", "reply")),
            ("api.job.poll", self.api.job.poll, ("id",)),
        ):
            if call:
                yield place, call.model_dump(exclude={"operation"}), extra
        if self.web:
            yield "web", [self.web.page, *(template for template, _ in self.web.mappings())], ()


class Quota(Lenient):
    calls: int = Field(ge=1)
    per_seconds: float = Field(gt=0)


class Api(Lenient):
    document: Filled  # an address, a path on the site, or a file beside the manifest
    server: WebAddress | None = None
    auth: Annotated[Literal["bearer", "basic"], Folded] | None = None  # for operations where the document names none
    client_id: Text = "handrail"
    scopes: Annotated[tuple[Filled, ...], BeforeValidator(as_list)] = ()  # asked for as well, such as offline_access
    port: int = Field(0, ge=0, le=65535)  # where redirects and callbacks arrive on this computer
    callback_url: WebAddress | None = None  # a public address that leads to that port
    revocation_url: WebAddress | None = None  # if the token service does not publish it
    idempotency_header: Annotated[Text, Field(pattern=r"^[A-Za-z0-9-]*$")] = ""  # if the document does not declare it
    quota: Quota | None = None
    wait_seconds: float = Field(600, ge=0)


class Ticket(Job):
    create: Call
    poll: Call

    @model_validator(mode="after")
    def _carries_the_message(self) -> Self:
        used = names_in([self.create.parameters, self.create.body])
        for name, known in (*((name, MESSAGE_PARTS) for name in used), *((n, ("id",)) for n in self._polled())):
            if name not in known:
                raise ValueError(f"A ticket cannot use “{name}” there. {nearest(name, known)}")
        if "text" not in used:
            raise ValueError("A ticket's create must use {text}.")
        return self

    def _polled(self) -> list[str]:
        return names_in([self.poll.parameters, self.poll.body])


class Email(Lenient):
    to: Mailbox
    sender: Mailbox
    smtp: Annotated[Filled, _address("smtps", "smtp")]
    imap: Annotated[Filled, _address("imaps", "imap")]
    user: Text = ""  # by default, the sender


class Support(Lenient):
    ticket: Ticket | None = None
    email: Email | None = None
    by_hand: Text = ""  # where the person should paste the message
    poll_seconds: float = Field(SUPPORT_POLL_SECONDS, ge=SUPPORT_POLL_SECONDS)
    wait_seconds: float = Field(600, ge=0)


class Manifest(Lenient):
    version: int = VERSION
    name: Annotated[Filled, Field(max_length=80)]
    url: WebAddress
    language: Annotated[Literal["en", "zh"], Folded] = "en"
    api: Api | None = None
    states: Annotated[dict[str, PageState], _Named] = {}
    capabilities: Annotated[dict[str, Capability], _Named] = {}
    customer_service: Support = Support()

    def address(self, path: str) -> str:
        return urljoin(self.url, path)

    def calls(self) -> list[Call]:
        by_api, ticket = (each.api for each in self.capabilities.values()), self.customer_service.ticket
        calls = [call for api in by_api for call in (api.write, api.read_back, api.inverse, api.job.poll) if call]
        return [*calls, *((ticket.create, ticket.poll) if ticket else ())]

    @model_validator(mode="before")
    @classmethod
    def _not_from_the_future(cls, given: Any) -> Any:
        keys = given if isinstance(given, dict) else {}
        version = next((str(value).strip() for key, value in keys.items() if fold(key) == "version"), str(VERSION))
        if version != str(VERSION):
            raise ValueError(f"This Handrail reads version {VERSION}, not {version[:20]}. Please update Handrail.")
        return given

    @model_validator(mode="after")
    def _hangs_together(self) -> Self:
        for name, capability in self.capabilities.items():
            for state in (capability.web.loaded, capability.web.saved) if capability.web else ():
                if state and state not in self.states:
                    raise ValueError(f"{name} names the state “{state}”, not in states. {nearest(state, self.states)}")
            if not self.api and (capability.api.write or capability.api.read_back):
                raise ValueError(f"{name} uses the API, so the manifest needs an “api” with its document.")
        if not self.api and self.customer_service.ticket:
            raise ValueError("Tickets go through the API, so the manifest needs an “api” with its document.")
        return self


def parse_manifest(data: bytes | str, what: str = "The manifest") -> Manifest:
    """Raises BadDocument."""
    return validate(Manifest, parse_json_or_yaml(data, what), what)
