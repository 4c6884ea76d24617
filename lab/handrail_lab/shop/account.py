"""Signing in, and the account's own pages."""

import re
from dataclasses import asdict, fields

from starlette.responses import JSONResponse, Response

from handrail_lab.shop.markup import Html, button, card, checkbox, choice, hidden, paragraph, problem, text_field
from handrail_lab.shop.records import BOOKS, PASSWORD, Address, Preferences, Profile
from handrail_lab.shop.visit import SESSION_COOKIE, Visit, problem_details, route

COUNTRIES = ("China", "France", "Germany", "Ireland", "Japan", "Spain")
_SUBJECTS = [book.subject for book in BOOKS.values()]
_FORMATS = ("Paperback", "Hardback", "Large print")
_CORRECT = "Please correct the marked fields."
_REQUIRED = "This field is required."
_CHOOSE = "Choose one from the list."


def _sign_in_page(visit: Visit, error: str = "") -> Response:
    form = visit.form(
        "/sign-in",
        hidden("next", visit.value("next") or visit.request.query_params.get("next", "/")),
        text_field("email", "Email", visit.value("email"), kind="email", autocomplete="username"),
        text_field("password", "Password", kind="password", autocomplete="current-password"),
        button("Sign in"),
    )
    return visit.page("Sign in", problem(error), card(form))


def _sign_in(visit: Visit) -> Response:
    known = visit.value("email").lower() == visit.store.profile().email.lower() and not visit.store.account_deleted()
    if not known or visit.value("password") != PASSWORD:
        return _sign_in_page(visit, "The email or password is incorrect.")
    response = visit.go(
        visit.value("next") if re.fullmatch(r"(?:/[\w-]+)+(?:\?[\w%&=.+-]*)?", visit.value("next")) else "/"
    )
    response.set_cookie(SESSION_COOKIE, visit.store.sign_in(), httponly=True)
    return response


def _sign_out(visit: Visit) -> Response:
    visit.store.sign_out(visit.session)
    return visit.go("/")


def address_errors(address: Address) -> dict[str, str]:
    errors = {name: _REQUIRED for name, value in asdict(address).items() if not value}
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9 -]{2,9}", address.post_code):
        errors["post_code"] = "Enter a post code of 3 to 10 letters or digits."
    if address.country not in COUNTRIES:
        errors["country"] = _CHOOSE
    return errors


def _address_page(visit: Visit, address: Address, errors: dict[str, str]) -> Response:
    if visit.switches.address_page_broken:
        return visit.page("Something went wrong", problem("This page is out of order."), status=500)
    inputs = (
        text_field(name, label, getattr(address, name), autocomplete=f"shipping {hint}", error=errors.get(name, ""))
        for name, label, hint in (
            ("name", "Full name", "name"),
            ("street", "Street", "address-line1"),
            ("city", "City", "address-level2"),
            ("post_code", "Post code", "postal-code"),
        )
    )
    country = choice("country", "Country", COUNTRIES, address.country, error=errors.get("country", ""))
    form = visit.form("/account/address", *inputs, country, button("Save address"))
    return visit.page("Shipping address", problem(_CORRECT if errors else ""), card(form))


def _save_address(visit: Visit) -> Response:
    address = Address(*(visit.value(field.name) for field in fields(Address)))
    if errors := address_errors(address):
        return _address_page(visit, address, errors)
    visit.store.save(address)
    return visit.go("/account/address", "Your shipping address has been updated.")


def _profile_page(visit: Visit, profile: Profile, errors: dict[str, str]) -> Response:
    form = visit.form(
        "/account/profile",
        text_field("display_name", "Display name", profile.display_name, error=errors.get("display_name", "")),
        text_field(
            "email", "Sign-in email", profile.email, kind="email", autocomplete="email", error=errors.get("email", "")
        ),
        choice(
            "favourite_subject",
            "Favourite subject",
            _SUBJECTS,
            profile.favourite_subject,
            error=errors.get("subject", ""),
        ),
        checkbox("newsletter", "Monthly newsletter", profile.newsletter),
        button("Save profile"),
    )
    leave = visit.form("/sign-out", button("Sign out", "link"), name="sign-out")
    return visit.page("Profile", problem(_CORRECT if errors else ""), card(form), leave)


def _save_profile(visit: Visit) -> Response:
    profile = Profile(
        visit.value("display_name"),
        visit.value("email"),
        visit.value("favourite_subject"),
        bool(visit.value("newsletter")),
    )
    errors = {}
    if not profile.display_name:
        errors["display_name"] = _REQUIRED
    if not re.fullmatch(r"[^@\s]+@[^@\s]+", profile.email):
        errors["email"] = "Enter an email address."
    if profile.favourite_subject not in _SUBJECTS:
        errors["subject"] = _CHOOSE
    if errors:
        return _profile_page(visit, profile, errors)
    visit.store.save(profile)
    return visit.go("/account/profile", "Your profile has been saved.")


def _preferences_page(visit: Visit) -> Response:
    """The markup holds no values: the page's script fetches them, and sends the form."""
    form = visit.form(
        "/account/preferences.json",
        Html("<fieldset disabled>"),
        text_field("delivery_note", "Note for the courier"),
        choice("book_format", "Preferred format", _FORMATS),
        checkbox("gift_wrap", "Gift wrap"),
        button("Save preferences"),
        Html("</fieldset>"),
    )
    return visit.page("Preferences", card(form), script="preferences")


def _preferences(visit: Visit) -> Response:
    values = {"preferences": asdict(visit.store.preferences())}
    return JSONResponse(values, headers={"cache-control": "no-store"})


def _save_preferences(visit: Visit) -> Response:
    if visit.value("book_format") not in _FORMATS:
        return problem_details(422, f"The format must be one of: {', '.join(_FORMATS)}.")
    visit.store.save(
        Preferences(visit.value("delivery_note"), visit.value("book_format"), bool(visit.value("gift_wrap")))
    )
    # The reply says nothing of success, which leaves the toast as the only evidence.
    return JSONResponse({"csrf_token": visit.token()})


def _deletion_page(visit: Visit, error: str = "") -> Response:
    form = visit.form(
        "/account/delete",
        text_field("password", "Password", kind="password", autocomplete="current-password", error=error),
        button("Delete my account", "danger"),
    )
    return visit.page("Close account", card(paragraph("This ends your membership for good."), form))


def _delete(visit: Visit) -> Response:
    if visit.value("password") != PASSWORD:
        return _deletion_page(visit, "The password is incorrect.")
    visit.store.delete_account()
    visit.session = ""
    return visit.page("Goodbye", card(paragraph("Your account has been deleted.")))


ROUTES = [
    route("GET", "/sign-in", _sign_in_page, public=True),
    route("POST", "/sign-in", _sign_in, public=True),
    route("POST", "/sign-out", _sign_out),
    route("GET", "/account/address", lambda visit: _address_page(visit, visit.store.address(), {})),
    route("POST", "/account/address", _save_address),
    route("GET", "/account/profile", lambda visit: _profile_page(visit, visit.store.profile(), {})),
    route("POST", "/account/profile", _save_profile),
    route("GET", "/account/preferences", _preferences_page),
    route("GET", "/account/preferences.json", _preferences, script=True),
    route("POST", "/account/preferences.json", _save_preferences, script=True),
    route("GET", "/account/delete", _deletion_page),
    route("POST", "/account/delete", _delete),
]
