"""Who may do what, until when."""

from handrail.grants.grants import GrantRefused, Grants

__all__ = ["GrantRefused", "Grants"]
