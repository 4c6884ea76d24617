"""A site receives the same under Handrail as from a plain browser. The benchmarks play many more seeds."""

import pytest

from tests.support.differential import comparing, differences, plan


@pytest.fixture(scope="module")
def compare(shared_rig, playwright):
    with comparing(shared_rig, playwright) as compare:
        yield compare


@pytest.mark.parametrize("seed", range(8))
def test_the_site_receives_what_a_plain_browser_sends(compare, seed):
    found, compared = compare(seed)
    assert found == [], plan(seed)
    assert compared >= 3


def test_the_comparison_notices_what_is_lost_doubled_changed_or_reordered():
    first, second = (("PUT", "/notes/1?", body, ()) for body in (b"0", b"1"))
    changed = (*second[:2], b"2", ())
    runs = [[first], [first, second, second], [first, changed], [second, first], [first, second]]
    found = [[each.split()[0] for each in differences([first, second], run)] for run in runs]
    assert found == [["lost"], ["added"], ["lost", "added"], ["reordered"], []]
