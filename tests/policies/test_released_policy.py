from dataclasses import astuple
from pathlib import Path

from handrail_policies.policy import SETTINGS, Limits, Reverse, Rule, load_policy


def test_a_policy_of_format_1_opens_whole():
    policy = load_policy((Path(__file__).parent / "policies/1.toml").read_bytes())
    assert [getattr(policy, name) for name in list(SETTINGS)[:6]] == [120, 900, 10, 7, 30, 200]
    assert (policy.preset, policy.handling["medium"], policy.risks["shipping_address"]) == ("strict", "ask", "high")
    assert (astuple(policy.pacing), policy.limits) == ((30, 1, 600, 10, 100), Limits(("shop.example",), 50, "EUR", 1))
    reverse = Reverse("Restore", "/bin/{reference}", "Restore", "Restored")
    assert policy.rules == (
        Rule(agent="research", kinds=("payment", "delete"), forbid=True),
        Rule("shop.example", "", ("delete",), "/scratch/*", "medium", True, False, 5, None, reverse),
    )
