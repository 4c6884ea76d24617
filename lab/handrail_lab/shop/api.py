"""The shop's API, as `static/openapi.yaml` describes it. The address is one string here."""

import re
from collections.abc import Callable
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from handrail_lab.shop.account import address_errors
from handrail_lab.shop.back_office import BackOffice, Job, Ticket
from handrail_lab.shop.front_door import lose_reply
from handrail_lab.shop.records import Address
from handrail_lab.shop.switches import Switches
from handrail_lab.shop.visit import problem_details

Answer = tuple[int, Any]  # for an error, the second is its detail

_ADDRESS = re.compile(r"([^,]+), (.+), (\S+) ([^,]+), ([^,]+)")


def _get_address(request: Request, office: BackOffice, _: dict[str, Any]) -> Answer:
    address = office.store.address()
    return 200, {"address": f"{address.name}, {address.street}, {address.post_code} {address.city}, {address.country}"}


def _put_address(request: Request, office: BackOffice, sent: dict[str, Any]) -> Answer:
    switches: Switches = request.app.state.switches
    if switches.api in ("read_only", "forbidden"):
        return (405, "The API is read-only today.") if switches.api == "read_only" else (403, "This app is blocked.")
    parts = _ADDRESS.fullmatch(str(sent.get("address"))[:500])
    if parts is None or address_errors(address := Address(parts[1], parts[2], parts[4], parts[3], parts[5])):
        return 422, "Write the address as: name, street, post code and city, country."
    if switches.api == "later":
        callback, number = str(sent.get("callback_url", "")), f"JOB-{501 + len(office.jobs)}"
        office.jobs[number] = Job(address, callback if re.match(r"http://127\.0\.0\.1:\d+/", callback) else "")
        return 202, {"id": number, "status": "processing"}
    office.store.save(address)
    return 200, {"status": "updated", "address": parts[0]}


def _get_job(request: Request, office: BackOffice, _: dict[str, Any]) -> Answer:
    job = office.jobs.get(number := request.path_params["id"])
    return (200, {"id": number, "status": job.status}) if job else (404, "There is no such job.")


def _open_ticket(request: Request, office: BackOffice, sent: dict[str, Any]) -> Answer:
    number = f"T-{3001 + len(office.tickets)}"
    office.tickets[number] = Ticket(str(sent.get("text")), str(sent.get("credential")))
    return 201, {"id": number, "status": "open"}


def _get_ticket(request: Request, office: BackOffice, _: dict[str, Any]) -> Answer:
    if (ticket := office.tickets.get(number := request.path_params["id"])) is None:
        return 404, "There is no such ticket."
    ticket.polls += 1
    if ticket.status == "open":
        office.answer(ticket)
    return 200, {"id": number, "status": ticket.status, "reply": ticket.reply}


def _route(method: str, path: str, scope: str, view: Callable[[Request, BackOffice, dict[str, Any]], Answer]) -> Route:
    async def endpoint(request: Request) -> Response:
        state = request.app.state
        if (scopes := state.keys.scopes_of(request)) is None:
            return problem_details(401, "The token is missing or has expired.")
        if scope not in scopes:
            return problem_details(403, f"The token lacks the scope {scope}.")
        try:
            sent = {} if method == "GET" else dict(await request.json())
        except (ValueError, TypeError):
            return problem_details(400, "The body must be a JSON object.")
        key = request.headers.get("idempotency-key", "")
        status, answer = state.office.answered.get(key) or view(request, state.office, sent)
        if status >= 400:
            return problem_details(status, answer)
        if key:
            state.office.answered[key] = status, answer
        if method != "GET" and state.switches.lose_next_api_reply:
            state.switches.lose_next_api_reply = False
            lose_reply(request)
        return JSONResponse(answer, status, {"location": f"/api/jobs/{answer['id']}"} if status == 202 else None)

    return Route(f"/api{path}", endpoint, methods=[method])


ROUTES = [
    _route("GET", "/address", "address:read", _get_address),
    _route("PUT", "/address", "address:write", _put_address),
    _route("GET", "/jobs/{id}", "address:write", _get_job),
    _route("POST", "/tickets", "tickets", _open_ticket),
    _route("GET", "/tickets/{id}", "tickets", _get_ticket),
]
