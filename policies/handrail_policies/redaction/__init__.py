"""What must not be stored or shown in clear, and what stands in its place."""

from handrail_policies.redaction.fields import FieldClass, classify_field
from handrail_policies.redaction.redactor import Redactor
from handrail_policies.redaction.search import find_spans

__all__ = ["FieldClass", "Redactor", "classify_field", "find_spans"]
