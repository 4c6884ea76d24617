"""Keeps the wallet's real values, and what the person types during a take-over, out of what an agent is told."""

import base64
import re
from collections.abc import Callable

from handrail.browser.devtools.cdp import Json
from handrail.wallet import Wallet

_NOT_MEANWHILE = re.compile(
    r"Network\.(?:webSocketFrame|eventSourceMessage|directTCP|directUDP)|Page\.screencastFrame$|Log\.|Console\."
    r"|Runtime\.(?:consoleAPICalled|exceptionThrown)|DOM\.(?:attributeModified|characterDataModified)|Accessibility\."
)
_BODIES = ("postData", "postDataEntries", "hasPostData")
_ENCODED = re.compile(r'(?<="bytes":")[A-Za-z0-9+/=]++|(?<="body":")[A-Za-z0-9+/=]++(?=","base64Encoded":true)')


class SecretFilter:
    def __init__(self, wallet: Wallet, is_persons_turn: Callable[[], bool]) -> None:
        self._wallet = wallet
        self._is_persons_turn = is_persons_turn
        self._requests: set[str] = set()  # those that were made while the person had the browser
        wallet.read()

    def is_of_person(self, params: Json) -> bool:
        """Whether a command asks about such a request. An interception has other ids, and may let it go on."""
        return bool(self._requests) and str(params.get("requestId")) in self._requests

    def while_person_acts(self, message: Json) -> Json | None:
        """The event without any body, or None if nothing of it may be told."""
        method = message.get("method", "")
        if not method:
            return message
        if _NOT_MEANWHILE.match(method):
            return None if self._is_persons_turn() else message
        params = message.get("params", {})
        if method == "Network.dataReceived" and self.is_of_person(params):
            return message | {"params": {key: value for key, value in params.items() if key != "data"}}
        if "request" not in params or not (self.is_of_person(params) or self._is_persons_turn()):
            return message
        if method.startswith("Network."):
            self._requests.add(params["requestId"])
        request = {key: value for key, value in params["request"].items() if key not in _BODIES}
        return message | {"params": params | {"request": request}}

    def with_stand_ins(self, text: str) -> str:
        """The gate cleans replies before the page has them. This is for what comes another way, as over a socket."""
        echoes = self._wallet.echoes
        return _ENCODED.sub(self._in_base64, echoes.in_any(text)) if echoes else text

    def _in_base64(self, found: re.Match[str]) -> str:
        try:
            text = base64.b64decode(found[0]).decode()
        except ValueError:
            return found[0]
        cleaned = self._wallet.echoes.in_any(text)
        return found[0] if cleaned == text else base64.b64encode(cleaned.encode()).decode()
