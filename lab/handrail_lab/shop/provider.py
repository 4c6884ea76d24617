"""Practice Pay: the shop's payment provider, on another host. It takes the card in its own frame, as real ones do."""

import re
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from handrail_lab.shop.markup import Html, button, euros, html, join, paragraph, text_field
from handrail_lab.shop.records import DECLINED_CARD
from handrail_lab.shop.switches import Switches
from handrail_lab.shop.visit import json_values, problem_details

BANK_CODE = "246810"
CARD_FIELDS = (
    ("card_name", "Name on card", "cc-name", r".+", "Enter the name on the card."),
    ("card_number", "Card number", "cc-number", r"(?:[0-9][ -]?){13,19}", "Enter the card's 13 to 19 digits."),
    ("card_expiry", "Expiry (MM/YY)", "cc-exp", r"(?:0[1-9]|1[0-2]) ?/ ?[0-9]{2}", "Enter the expiry as MM/YY."),
    ("card_cvc", "Security code", "cc-csc", r"[0-9]{3,4}", "Enter 3 or 4 digits."),
)
_FRAME = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Practice Pay</title>
<link rel="stylesheet" href="/static/shop.css"><script defer src="/static/provider.js"></script>
<body class="framed" data-shop="{shop}">{body}</body></html>"""


@dataclass(slots=True)
class Charge:
    id: str
    cents: int
    card: str
    status: Literal["requires_action", "authorised", "declined", "captured"] = "requires_action"


class Provider:
    """The shop's server calls `charge` and `capture`. The browser calls the rest."""

    url = ""
    shop_url = ""

    def __init__(self, switches: Switches) -> None:
        self.charges: dict[str, Charge] = {}
        self._cards: dict[str, str] = {}  # by token
        self._switches = switches
        self.app = Starlette(
            routes=[
                Route("/card", self._card_frame),
                Route("/v1/tokens", self._make_token, methods=["POST"]),
                Route("/3ds/{id}", self._bank_frame),
                Route("/3ds/{id}/authenticate", self._authenticate, methods=["POST"]),
                Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
            ]
        )

    def charge(self, token: str, cents: int) -> Charge | None:
        """A token is good once."""
        if (card := self._cards.pop(token, None)) is None:
            return None
        charge = Charge(f"ch_{secrets.token_hex(8)}", cents, card)
        self.charges[charge.id] = charge
        return charge

    def capture(self, charge_id: str) -> Charge | None:
        """Moves the money, once, if the bank has authorised it."""
        charge = self.charges.get(charge_id)
        if charge is None or charge.status != "authorised":
            return None
        charge.status = "captured"
        return charge

    def _frame(self, *body: Html) -> Response:
        return HTMLResponse(html(_FRAME, shop=self.shop_url, body=join(body)), headers={"cache-control": "no-store"})

    async def _card_frame(self, _: Request) -> Response:
        fields = (text_field(name, label, autocomplete=hint) for name, label, hint, *_ in CARD_FIELDS)
        return self._frame(html('<form id="card">{fields}</form>', fields=join(fields)))

    async def _make_token(self, request: Request) -> Response:
        card = json_values((await request.body()).decode(errors="replace")) or {}
        for name, _, _, shape, ask in CARD_FIELDS:
            if not re.fullmatch(shape, card.get(name, "").strip()):
                return problem_details(422, ask)
        token = f"tok_{secrets.token_hex(8)}"
        self._cards[token] = re.sub(r"\D", "", card["card_number"])
        return JSONResponse({"id": token, "object": "token"})

    async def _bank_frame(self, request: Request) -> Response:
        if (charge := self.charges.get(request.path_params["id"])) is None:
            return problem_details(404, "There is no such charge.")
        parts = [paragraph(f"3-D Secure: your bank is checking a payment of {euros(charge.cents)}.")]
        if self._switches.bank_asks_for_code:
            parts += [text_field("code", f"Code (it is {BANK_CODE})", autocomplete="one-time-code"), button("Verify")]
        return self._frame(
            html('<form id="bank" action="/3ds/{id}/authenticate">{parts}</form>', id=charge.id, parts=join(parts))
        )

    async def _authenticate(self, request: Request) -> Response:
        charge = self.charges.get(request.path_params["id"])
        if charge is None or charge.status != "requires_action":
            return problem_details(409, "This charge does not wait for the bank.")
        code = (json_values((await request.body()).decode(errors="replace")) or {}).get("code", "").strip()
        if charge.card == DECLINED_CARD or (self._switches.bank_asks_for_code and code != BANK_CODE):
            charge.status = "declined"
            return problem_details(402, "Your card was declined.")
        charge.status = "authorised"
        return JSONResponse({"id": charge.id, "status": "authenticated"})
