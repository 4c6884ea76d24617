"""Judging and redacting one request, as the supervisor does it, with a body ten times as large."""

import itertools
import json
from urllib.parse import urlencode

from handrail_policies.actions import Action
from handrail_policies.bodies import read_pairs
from handrail_policies.redaction import Redactor
from handrail_policies.risk import judge
from handrail_policies.sameness import essence
from tests.benchmarks.timing import in_turns, row

FIELDS = 40
NOTE = "Please leave the parcel with Anna Weber at 12 Harbour Lane, or call +49 40 555 0123."
ENCODINGS = {"form": ("application/x-www-form-urlencoded", urlencode), "JSON": ("application/json", json.dumps)}


def run():
    redactor, numbers, rows = Redactor(), itertools.count(), []
    for name, (kind, encode) in ENCODINGS.items():

        def handle(fields, kind=kind, encode=encode):
            # Each body is new, so that no cache answers.
            body = encode({f"note_{n}": f"{NOTE} {next(numbers)}" for n in range(fields)}).encode()
            action = Action("POST", "https://shop.example/notes", kind, body)
            return judge(action), essence(action), redactor.pairs(read_pairs(action))

        usual, large = in_turns(lambda: handle(FIELDS), lambda: handle(FIELDS * 10), rounds=15)
        rows.append(
            row(f"Judging and redacting a {name} body of {FIELDS * 10} fields", f"{FIELDS} fields", large, usual, 12)
        )
    return rows
