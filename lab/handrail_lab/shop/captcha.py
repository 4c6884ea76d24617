"""The practice CAPTCHA before the checkout: a box to tick, a slider, or a code in a picture."""

import base64
import hashlib
import io
import secrets

from PIL import Image, ImageDraw, ImageFont
from starlette.responses import Response

from handrail_lab.shop.markup import Html, button, card, hidden, html, join, paragraph, problem, text_field
from handrail_lab.shop.visit import Visit, route

_LETTERS = "ACEFHKMNPRTX3479"  # none looks like another
_CODE_LENGTH = 5


def needs_captcha(visit: Visit) -> bool:
    return visit.switches.captcha and not visit.store.passed_captcha(visit.session)


def code_of(puzzle: str) -> str:
    return "".join(_LETTERS[byte % len(_LETTERS)] for byte in hashlib.sha256(puzzle.encode()).digest()[:_CODE_LENGTH])


def _checkbox(visit: Visit) -> Html:
    return html(
        '<div id="captcha" class="captcha" data-answer="{answer}" data-may-lapse="{lapse}">'
        '<input id="captcha-checkbox" type="checkbox">'
        '<label for="captcha-checkbox">I am not a robot</label><small>Practice<br>CAPTCHA</small></div>{response}',
        answer=visit.token(),
        lapse="yes" * visit.switches.captcha_may_lapse,
        response=hidden("captcha-response", ""),
    )


def _slider(visit: Visit) -> Html:
    return html(
        '<div id="captcha" class="captcha-track" data-answer="{answer}">Slide all the way to the right'
        '<span class="captcha-slider">»</span></div>{response}',
        answer=visit.token(),
        response=hidden("captcha-response", ""),
    )


def _image(visit: Visit) -> Html:
    code = code_of(puzzle := visit.token())
    picture = html(
        '<p><img alt="A code" width="220" height="70" src="data:image/png;base64,{data}"></p>', data=_draw(code)
    )
    return join(
        [
            picture,
            hidden("puzzle", puzzle),
            text_field("captcha-response", "The characters shown above"),
            button("Continue"),
        ]
    )


def _draw(code: str) -> str:
    image, drawn = Image.new("RGB", (220, 70), "#efe9d8"), io.BytesIO()
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(42)
    for place, letter in enumerate(code):
        pen.text((18 + 38 * place, 6 + secrets.randbelow(12)), letter, "#3d3422", font)
    image.save(drawn, "PNG")
    return base64.b64encode(drawn.getvalue()).decode()


_KINDS = {"checkbox": (_checkbox, "captcha"), "slider": (_slider, "slider"), "image": (_image, "")}


def _page(visit: Visit, error: str = "") -> Response:
    check, script = _KINDS[visit.switches.captcha_kind]
    prompt = paragraph("Please show that you are a person before you go on.")
    return visit.page(
        "One quick check", problem(error), card(prompt, visit.form("/captcha", check(visit))), script=script
    )


def _check(visit: Visit) -> Response:
    response, puzzle = visit.value("captcha-response"), visit.value("puzzle")
    if not visit.store.spend_token(visit.session, puzzle or response) or (
        puzzle and response.upper() != code_of(puzzle)
    ):
        return _page(visit, "The check failed. Please try again.")
    visit.store.pass_captcha(visit.session)
    return visit.go("/checkout")


ROUTES = [route("GET", "/captcha", _page), route("POST", "/captcha", _check)]
