"""The plain-text message to a site's customer service, and the credential that goes with it."""

import json
from dataclasses import dataclass
from datetime import datetime, timedelta

from joserfc import jwt
from joserfc.jwk import OKPKey

from handrail.channels.adapter import Run
from handrail.channels.manifest import Capability
from handrail.vault import Vault
from handrail_policies.wording import Wording

CREDENTIAL_SECONDS = 7 * 86_400

_KEY = "credential-key"
_DAYS = {"urgent": 1, "high": 2, "normal": 3, "low": 7}
_OPENING = Wording(
    "Hello,\n\nThis message is sent by software (Handrail) acting on behalf of your customer, who has confirmed it."
)
_CLOSING = Wording("A signed credential for this request is attached. Thank you.")
_CHANGE = Wording("{label}: from “{old}” to “{new}”")
_SET = Wording("{label}: to “{new}” (the present value could not be read)")
_NONE = Wording("none")


@dataclass(frozen=True, slots=True)
class Letter:
    subject: str
    text: str


def compose(run: Run, capability: Capability | None, message: str) -> Letter:
    errand, labels = run.errand, capability.fields if capability else {}
    language = errand.language or run.site.manifest.language
    due = datetime.fromtimestamp(run.clock()) + timedelta(days=_DAYS[errand.priority])
    changes = [
        (_CHANGE if name in run.before else _SET).format(
            label=labels[name].wording if name in labels else name, old=run.before.get(name, ""), new=value
        )
        for name, value in run.wanted.items()
    ]
    facts: list[tuple[Wording, list[Wording] | str]] = [
        (Wording("Customer id"), errand.user_ref),
        (Wording("Request"), errand.goal),
        (Wording("Order number"), errand.order_number),
        (Wording("Changes", "in a letter"), changes),
        (Wording("Steps done"), run.done or [_NONE]),
        (Wording("Why it did not work"), run.failures),
        (Wording("Answer needed by"), errand.answer_by or f"{due:%Y-%m-%d}"),
        (Wording("Contact that the customer has authorized"), errand.contact),
        (Wording("Verification phrase"), errand.verification_phrase),
    ]
    colon, lines = Wording(": ").say(language), []
    for name, value in facts:
        items = [value] if isinstance(value, str) else [each.say(language) for each in value]
        if any(items):
            between = "" if isinstance(value, str) else "\n  "
            lines.append(
                name.say(language)
                + (colon.strip() if between else colon)
                + "".join(between + _line(item) for item in items)
            )
    parts = (_OPENING.say(language), message.strip(), "\n".join(lines), _CLOSING.say(language))
    return Letter(_line(errand.goal)[:120], "\n\n".join(filter(None, parts)))


def credential(run: Run, vault: Vault) -> str:
    """A JWT, signed with Ed25519. The desk verifies it with the public key that the person gave the site."""
    key, confirmed_at = _key(vault), run.clock()
    claims = {
        "iss": "handrail",
        "aud": run.host,
        "sub": run.errand.user_ref,
        "jti": run.handle["key"],
        "task_type": run.errand.capability or "steps",
        "summary": run.errand.goal[:500],
        "confirmed_at": int(confirmed_at),
        "exp": int(confirmed_at + CREDENTIAL_SECONDS),
    }
    return jwt.encode({"alg": "Ed25519", "kid": key.thumbprint()}, claims, key, algorithms=["Ed25519"])


def public_key(vault: Vault) -> str:
    """As a JSON Web Key."""
    return json.dumps(_key(vault).as_dict(private=False))


def _key(vault: Vault) -> OKPKey:
    if (kept := vault.get(_KEY)) is None:
        vault.put(_KEY, kept := json.dumps(OKPKey.generate_key("Ed25519").as_dict(private=True)))
    return OKPKey.import_key(json.loads(kept))


def _line(text: str) -> str:
    """A value cannot start a line of its own, and so pose as another fact."""
    return " ".join(text.split())
