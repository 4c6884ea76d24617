"""What stands in for a hidden value. The number of dots never depends on the value's length."""

import re

from handrail_policies.redaction.checksums import is_whole_card
from handrail_policies.redaction.findings import Sort

DOTS = "••••••••"

_EMAIL = re.compile(r"[^@\s]{2,64}@([\w.-]{1,255})")
_CHINESE_MOBILE = re.compile(r"(?:\+?86)?(1[3-9]\d)\d{4}(\d{4})")
_PHONE = re.compile(r"\+?\d{10,15}")
_SEPARATORS = re.compile(r"[\s().-]")


def mask(value: str, sort: Sort) -> str:
    if sort is Sort.SECRET:
        return DOTS
    value = value.strip()
    compact = _SEPARATORS.sub("", value)
    if sort is Sort.CARD:
        return f"•••• {compact[-4:]}" if is_whole_card(compact) else DOTS
    if email := _EMAIL.fullmatch(value):
        return f"{value[0]}•••@{email[1]}"
    if mobile := _CHINESE_MOBILE.fullmatch(compact):
        return f"{mobile[1]}****{mobile[2]}"
    # A mobile number that lacks its last digit must not give away two more.
    if _PHONE.fullmatch(compact) and not _CHINESE_MOBILE.fullmatch(compact + "0"):
        return f"•••• {compact[-2:]}"
    return f"{value[0]}•••" if len(value) > 1 and value[0].isalpha() else "••••"
