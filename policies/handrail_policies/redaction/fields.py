"""Whether a form field holds a secret, something personal, or neither."""

import re
from enum import StrEnum

from handrail_policies.actions import Field
from handrail_policies.redaction.findings import Sort


class FieldClass(StrEnum):
    SECRET = "secret"
    PERSONAL = "personal"
    PLAIN = "plain"

    @classmethod
    def of(cls, sort: Sort | None) -> "FieldClass":
        return cls.PLAIN if sort is None else cls.PERSONAL if sort is Sort.PERSONAL else cls.SECRET


def classify_field(field: Field) -> FieldClass:
    return FieldClass.of(sort_of_field(field))


def sort_of_field(field: Field) -> Sort | None:
    if field.type in ("submit", "button", "checkbox", "radio"):
        return None
    words = " ".join([field.type, field.autocomplete, field.name, field.id, field.label, field.placeholder]).lower()
    if re.search("passw|pwd|token|secret|cvc|cvv|csc|one-time|otp|密码", words):
        return Sort.SECRET
    if re.search("(?:card|cc).?n|卡号", words):
        return Sort.CARD
    return Sort.PERSONAL if re.search("name|mail|phone|tel|address|line1|postcode|birth|iban", words) else None
