"""Actions written as JSON, as `handrail policy explain` reads them."""

import json
import math
from typing import Any

from handrail_policies.actions import Action, Control, Field


def parse_action(obj: object) -> Action:
    """Every key but `method` and `url` may be absent or null. Unknown keys are ignored."""
    if not isinstance(obj, dict):
        raise ValueError('an action must be a JSON object, such as {"method": "GET", "url": "https://shop.example/"}')
    for key in ("method", "url"):
        if not _text(obj, key).strip():
            raise ValueError(f'"{key}" is missing')
    return Action(
        method=_text(obj, "method").strip().upper(),
        url=_text(obj, "url").strip(),
        content_type=_text(obj, "content_type"),
        body=_body(obj.get("body")),
        body_whole=_flag(obj, "body_whole", default=True),
        resource_type=_text(obj, "resource_type").strip().lower(),
        page_url=_text(obj, "page_url"),
        page_title=_text(obj, "page_title"),
        headings=tuple(_scalar(heading, "headings") for heading in _list(obj, "headings")),
        dialog=_text(obj, "dialog"),
        control=_control(obj.get("control")),
        ms_since_click=_milliseconds(obj.get("ms_since_click")),
        fields=tuple(_field(field) for field in _list(obj, "fields")),
        page_total=_scalar(obj.get("page_total"), "page_total"),
        unwatched=_flag(obj, "unwatched", default=False),
        in_frame=_flag(obj, "in_frame", default=False),
        charset=_text(obj, "charset"),
        submitted=_flag(obj, "submitted", default=False),
        sender=_text(obj, "sender"),
    )


def _text(obj: dict[str, Any], key: str) -> str:
    value = obj.get(key)
    if value is not None and not isinstance(value, str):
        raise ValueError(f'"{key}" must be text or null')
    return value or ""


def _scalar(value: object, key: str) -> str:
    if isinstance(value, dict | list):
        raise ValueError(f'"{key}" must hold text')
    return "" if value is None or value is False else str(value)


def _flag(obj: dict[str, Any], key: str, *, default: bool) -> bool:
    value = obj.get(key)
    if value is not None and not isinstance(value, bool):
        raise ValueError(f'"{key}" must be true, false or null')
    return default if value is None else value


def _list(obj: dict[str, Any], key: str) -> list[object]:
    value = obj.get(key)
    if value is not None and not isinstance(value, list):
        raise ValueError(f'"{key}" must be a list or null')
    return value or []


def _body(value: object) -> bytes:
    if value is None:
        return b""
    return (value if isinstance(value, str) else json.dumps(value)).encode("utf-8", "surrogatepass")


def _milliseconds(value: object) -> float | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, int | float) or abs(value) > 1e18 or math.isnan(value):
        raise ValueError('"ms_since_click" must be a number or null')
    return float(value)


def _control(value: object) -> Control | None:
    if value is None:
        return None
    if not isinstance(value, dict):
        raise ValueError('"control" must be an object with "role" and "label", or null')
    return Control(role=_text(value, "role"), label=_text(value, "label"))


def _field(value: object) -> Field:
    if not isinstance(value, dict):
        raise ValueError('each of "fields" must be an object')
    initial = value.get("initial")
    return Field(
        name=_text(value, "name"),
        label=_text(value, "label"),
        type=_text(value, "type").lower() or "text",
        value=_choices(value.get("value"), "value"),
        initial=None if initial is None else _choices(initial, "initial"),
        id=_text(value, "id"),
        autocomplete=_text(value, "autocomplete"),
        placeholder=_text(value, "placeholder"),
    )


def _choices(value: object, key: str) -> str:
    return "\n".join(_scalar(choice, key) for choice in (value if isinstance(value, list) else [value]))
