"""Did an action work? Sent is not done: `confirmed` and `failed` both need evidence."""

from handrail_policies.outcomes.assessment import assess, follow_up
from handrail_policies.outcomes.challenge_headers import challenge_in_headers
from handrail_policies.outcomes.evidence import MAX_BODY_BYTES, Evidence, Finding, Offer, Reply
from handrail_policies.outcomes.words import says

__all__ = [
    "MAX_BODY_BYTES",
    "Evidence",
    "Finding",
    "Offer",
    "Reply",
    "assess",
    "challenge_in_headers",
    "follow_up",
    "says",
]
