import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handrail.browser.devtools import framing

FORGERIES = st.lists(
    st.sampled_from(['},"postData":"', '],"initialPriority":', "\\", '"', "}", "]", "\0", "é"]), max_size=3
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(FORGERIES.map("".join), st.integers(0, 4000), st.integers(1, 700))
def test_however_it_is_cut_a_request_keeps_all_but_a_body_that_is_too_large(forged, size, chunk):
    headers = {"x": forged, "postData": forged, "initialPriority": forged}
    body = {"postData": forged + "x" * size, "hasPostData": True, "postDataEntries": [{"bytes": "eA" * size}]}

    def paused(body):
        request = {"url": forged, "headers": headers, **body, "initialPriority": "High"}
        return {"method": "Fetch.requestPaused", "params": {"request": request, "frameId": "F"}}

    whole = json.dumps(paused(body), separators=(",", ":")).encode()
    stream = whole + b'\0not JSON\0{"id":7,"result":"' + b"y" * 2500 + b'"}\0{"id":8}\0'
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(framing, "MAX_BYTES", 2000)
        patch.setattr(framing, "_END_BYTES", 500)
        messages = framing.Messages()
        event, large, last = (
            each for at in range(0, len(stream), chunk) for each in messages.take(stream[at : at + chunk])
        )
    assert event == paused(body if len(whole) <= 2000 else {"hasPostData": True})
    assert (large["id"], "error" in large, last) == (7, True, {"id": 8})
