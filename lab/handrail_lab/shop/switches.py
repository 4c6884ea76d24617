"""Ways in which the shop can be told to behave, while it runs."""

from dataclasses import dataclass
from typing import Literal


@dataclass(slots=True)
class Switches:
    captcha: bool = True
    captcha_kind: Literal["checkbox", "slider", "image"] = "checkbox"
    captcha_may_lapse: bool = False  # its page moves on by itself once `captcha` is off
    provider: bool = False  # the card goes to the payment provider, not to the shop; set before it starts
    bank_asks_for_code: bool = False  # the provider's 3-D Secure
    lose_next_order_reply: bool = False  # take the order, then hang up; clears itself
    gift_card_polls: int = 2  # a gift card completes on this poll
    api: Literal["writable", "read_only", "later", "forbidden"] = "writable"  # "later" answers 202
    lose_next_api_reply: bool = False
    address_page_broken: bool = False
