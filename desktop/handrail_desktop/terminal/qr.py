"""A pairing link, for a phone's camera."""

import io
import sys

from handrail_policies.wording import Wording

SCAN = Wording("Scan this with the phone, or open the link on it. It works once, for five minutes.")


def qr_lines(link: str) -> list[str]:
    """The code, if the terminal has the block characters for it, and then the link."""
    import segno

    drawn = io.StringIO()
    if sys.stdout.encoding.lower().startswith("utf"):
        segno.make_qr(link).terminal(drawn, border=2, compact=True)
    return [*drawn.getvalue().splitlines(), link]
