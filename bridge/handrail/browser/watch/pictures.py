"""Screenshots, masked before anything else sees them."""

import asyncio
import base64
import io
import math
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from PIL import Image, ImageDraw

from handrail.browser.companion.link import Link
from handrail.browser.devtools.cdp import Cdp, CdpError
from handrail.protocol.link import Box, Layout
from handrail.supervisor.tasks.act import as_field
from handrail_policies.redaction import FieldClass, Redactor
from handrail_policies.redaction.second_factors import speaks_of_second_factor

LEGIBLE_WIDTH = 800
LARGEST = (2 * LEGIBLE_WIDTH, 4000)
CAPTURE_SECONDS = 3
QUALITY = 65
MASK_COLOUR = (100, 110, 125)
MASK_MARGIN = 2  # CSS pixels; glyphs overhang their boxes

_SETS_UP = "Recovery codes.\n"


@dataclass(frozen=True, slots=True)
class Picture:
    data: bytes  # a JPEG
    outline: tuple[float, float, float, float] | None  # the control last used: x, y, w, h as shares of the view
    legible: str = field(default="", repr=False)  # its text, apart from what is masked


async def take_picture(
    cdp: Cdp, session: str, link: Link, tab: str, redactor: Redactor, on_captured: Callable[[], None] = lambda: None
) -> Picture | None:
    """None whenever the masks cannot be trusted. After `on_captured`, the page is no longer needed."""
    layout = await link.layout(tab) if link.is_recording(tab) else None
    if layout is None:
        return None
    # Asking for a clip or a scale would change the emulation that the agent has set up.
    capture = cdp.send("Page.captureScreenshot", {"format": "jpeg", "quality": 85, "optimizeForSpeed": True}, session)
    try:
        shot = await asyncio.wait_for(capture, CAPTURE_SECONDS)
    except (CdpError, TimeoutError):
        shot = None
    # Verifying also brings the banner back.
    if not (held := await link.verify(tab, layout)) or shot is None or not link.is_recording(tab):
        return None
    on_captured()
    layout = layout.model_copy(update={"covered": (*layout.covered, *held.changed)})
    return await asyncio.to_thread(_paint, shot["data"], layout, redactor)


def _paint(encoded: str, layout: Layout, redactor: Redactor) -> Picture | None:
    try:
        image: Image.Image = Image.open(io.BytesIO(base64.b64decode(encoded)))
        # Halving a JPEG as it is decoded is free. Any other scale takes longer than all the rest of this.
        image.draft(None, (LEGIBLE_WIDTH, 1))
        image.load()
    except (OSError, Image.DecompressionBombError):
        return None
    scale = image.width / layout.width
    if abs(layout.height * scale - image.height) > 2 * max(1, scale):
        return None
    canvas = ImageDraw.Draw(image)
    legible: list[str] = []
    for box in _masks(layout, redactor, legible):
        if shares := _shares(box, layout, MASK_MARGIN):
            x, y, width, height = shares
            corner = math.floor(x * image.width), math.floor(y * image.height)
            opposite = math.ceil((x + width) * image.width), math.ceil((y + height) * image.height)
            canvas.rectangle((corner, opposite), MASK_COLOUR)
    image.thumbnail(LARGEST, Image.Resampling.HAMMING)
    stored = io.BytesIO()
    image.save(stored, "JPEG", quality=QUALITY, optimize=True)
    return Picture(stored.getvalue(), _shares(layout.control, layout) if layout.control else None, "\n".join(legible))


def _masks(layout: Layout, redactor: Redactor, legible: list[str]) -> Iterator[Box]:
    """What stays in sight is added to `legible`."""
    yield from layout.covered
    # There, a square picture is the key as a QR code, and a box of text may hold the key or the recovery codes.
    sets_up = speaks_of_second_factor(f"{layout.heading}\n{layout.text}")
    yield from layout.squares if sets_up else ()
    # Every field is learnt first: its value may stand in another field, or in the text.
    classes = [redactor.learn(as_field(placed.field)) for placed in layout.fields]
    for placed, field_class in zip(layout.fields, classes, strict=True):
        seen = placed.field
        shown = seen.shown or seen.value or seen.placeholder
        if (seen.value and field_class is not FieldClass.PLAIN) or _spans(shown, redactor, sets_up=sets_up):
            yield placed.box
        else:
            legible.append(shown)
    spans = _spans(layout.text, redactor, sets_up=sets_up)
    edges = [0, *(edge for span in spans for edge in span), len(layout.text)]
    legible += (layout.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    ends = [end for _, end in spans]
    earlier: tuple[int, Box] | None = None
    for start, end, box in layout.words:
        index = bisect_right(ends, start)
        if index < len(spans) and spans[index][0] < end:
            # One bar for a whole line of a finding, so that the lengths of its words do not show.
            if earlier and earlier[0] == index and earlier[1][1] == box[1]:
                left = min(earlier[1][0], box[0])
                yield left, box[1], max(earlier[1][0], box[0]) - left, box[3]
            yield box
            earlier = index, box


def _spans(text: str, redactor: Redactor, *, sets_up: bool) -> list[tuple[int, int]]:
    """The words that say what a code is may be out of view."""
    cue = _SETS_UP if sets_up else ""
    return [(max(0, start - len(cue)), end - len(cue)) for start, end in redactor.spans(cue + text) if end > len(cue)]


def _shares(box: Box, layout: Layout, margin: float = 0) -> Box | None:
    """The part of a box that is in view."""
    x, y, width, height = box
    left, right = max(0, x - margin) / layout.width, min(1, (x + width + margin) / layout.width)
    top, bottom = max(0, y - margin) / layout.height, min(1, (y + height + margin) / layout.height)
    return (left, top, right - left, bottom - top) if left < right and top < bottom else None
