"""Lantern Books: a small, fictional shop on loopback, for the demo and for tests."""

from handrail_lab.shop.app import PracticeShop
from handrail_lab.shop.records import (
    DECLINED_CARD,
    EMAIL,
    PASSWORD,
    Address,
    Complaint,
    GiftCard,
    Order,
    Preferences,
    Profile,
    Write,
)
from handrail_lab.shop.store import Store

__all__ = [
    "DECLINED_CARD",
    "EMAIL",
    "PASSWORD",
    "Address",
    "Complaint",
    "GiftCard",
    "Order",
    "PracticeShop",
    "Preferences",
    "Profile",
    "Store",
    "Write",
]
