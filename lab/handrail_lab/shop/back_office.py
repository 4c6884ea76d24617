"""The work that the shop does later: accepted changes, and its customer service desk."""

import contextlib
import json
import re
import time
import urllib.request
from dataclasses import dataclass, field, replace
from typing import Any

from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import OKPKey

from handrail_lab.shop.records import Address
from handrail_lab.shop.store import Store

CUSTOMER = "user_1024"

_LABELS = {
    "name": ("Full name", "姓名"),
    "street": ("Street", "街道"),
    "city": ("City", "城市"),
    "post_code": ("Post code", "邮编"),
    "country": ("Country", "国家"),
}


@dataclass(slots=True)
class Job:
    address: Address
    callback: str
    status: str = "processing"


@dataclass(slots=True)
class Ticket:
    text: str
    credential: str
    status: str = "open"
    reply: str = ""
    polls: int = 0


@dataclass(slots=True)
class BackOffice:
    store: Store
    customer_key: str = ""  # the public key that the customer has registered, as a JSON Web Key
    jobs: dict[str, Job] = field(default_factory=dict)
    tickets: dict[str, Ticket] = field(default_factory=dict)
    answered: dict[str, tuple[int, Any]] = field(default_factory=dict)  # by idempotency key

    def finish_jobs(self, callbacks: int = 1) -> None:
        for number, job in self.jobs.items():
            if job.status == "processing":
                self.store.save(job.address)
                job.status = "completed"
                for _ in range(callbacks if job.callback else 0):
                    told = json.dumps({"id": number, "status": job.status}).encode()
                    with contextlib.suppress(OSError):  # the caller has stopped listening
                        urllib.request.urlopen(job.callback, told, timeout=5).close()

    def answer(self, ticket: Ticket) -> None:
        """The desk acts only on a credential that the customer's key has signed, and that has not expired."""
        if not self._is_genuine(ticket.credential):
            ticket.status, ticket.reply = "rejected", "We could not verify the credential, and have changed nothing."
            return
        changes = {
            name: found[1]
            for name, labels in _LABELS.items()
            if (found := re.search(rf"(?m)^\s*(?:{'|'.join(labels)})[:：].*(?:to |改为)“(.*)”", ticket.text))
        }
        if changes:
            self.store.save(replace(self.store.address(), **changes))
        ticket.status = "resolved" if changes else "rejected"
        ticket.reply = "Your shipping address has been updated." if changes else "We could not tell what to change."

    def _is_genuine(self, credential: str) -> bool:
        try:
            claims = jwt.decode(credential, OKPKey.import_key(json.loads(self.customer_key)), ["Ed25519"]).claims
        except (JoseError, ValueError):
            return False
        return (claims.get("sub"), claims.get("aud")) == (CUSTOMER, "127.0.0.1") and claims.get("exp", 0) > time.time()
