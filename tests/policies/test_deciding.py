from decimal import Decimal

import pytest

from handrail_policies.actions import Amount, Channel, Kind, Risk
from handrail_policies.deciding import Handling, decide
from handrail_policies.pacing import Pacer
from handrail_policies.policy import DEFAULT_POLICY, Limits, Spent, load_policy
from handrail_policies.risk import judge
from tests.support.actions import act

PAGE = act("GET /")
IMAGE = act("GET https://cdn.example/a.png", resource_type="image", page_url="https://shop.example/")
COMMENT = act("POST /comments", click="Send")
ORDER = act("POST /orders", page_total="€40.00")
PROVIDER = act("POST https://api.stripe.com/v1/charges", page_url="https://shop.example/pay")
CAP = Limits(spend=Decimal(100), currency="EUR")


def decided(action, text="", agent="scout", limits=None, paid=()):
    spent = Spent(tuple(value and Amount(Decimal(value), "EUR", "page") for value in paid))
    return decide(load_policy(text), action, judge(action), agent=agent, limits=limits or Limits(), spent=spent)


def handling(*arguments, **options):
    return decided(*arguments, **options).handling


def test_by_default_low_runs_medium_is_kept_and_high_asks():
    assert [handling(action) for action in (PAGE, COMMENT, ORDER)] == [Handling.RUN, Handling.KEEP, Handling.ASK]


def test_a_rule_applies_only_to_its_site_agent_kind_and_path():
    rule = '[[rule]]\nsite = "shop.example"\nagent = "Scout"\nkind = "message"\npath = "/comments"\nrisk = "high"'
    assert decided(COMMENT, rule).judgement.reason.en.endswith("Your policy makes this high risk.")
    assert handling(act("POST https://www.shop.example//x/../Comments/", click="Send"), rule) is Handling.ASK
    assert handling(COMMENT, rule, agent="other") is Handling.KEEP
    for line in ("POST https://myshop.example/comments", "POST /reviews"):
        assert handling(act(line, click="Send"), rule) is Handling.KEEP


def test_raising_a_site_or_asking_about_low_actions_does_not_ask_about_images():
    assert handling(IMAGE, '[[rule]]\nsite = "cdn.example"\nrisk = "high"') is Handling.RUN
    assert [handling(action, '[handling]\nlow = "ask"') for action in (IMAGE, PAGE)] == [Handling.RUN, Handling.ASK]


def test_lowering_a_site_leaves_its_high_actions_high_unless_that_is_asked_for():
    rule = '[[rule]]\nsite = "shop.example"\nrisk = "low"\n'
    assert (handling(COMMENT, rule), handling(ORDER, rule)) == (Handling.RUN, Handling.ASK)
    assert handling(ORDER, rule + "allow_high = true") is Handling.RUN


def test_the_last_rule_sets_the_level_but_none_lifts_a_ban():
    raised, lowered = (f'[[rule]]\nkind = "message"\nrisk = "{risk}"\n' for risk in ("high", "low"))
    assert decided(COMMENT, raised + lowered).judgement.risk is Risk.LOW
    assert handling(COMMENT, '[[rule]]\nsite = "shop.example"\nforbid = true\n' + lowered) is Handling.FORBID


def test_a_rule_follows_a_shop_to_its_provider_to_forbid_but_not_to_lower():
    rule = '[[rule]]\nsite = "shop.example"\nkind = "payment"\n'
    assert handling(PROVIDER, rule + "forbid = true") is Handling.FORBID
    assert handling(PROVIDER, rule + 'risk = "low"\nallow_high = true') is Handling.ASK


def test_a_rule_can_delay_an_action_and_say_how_to_reverse_it():
    reverse = 'reverse = {label = "Cancel", page = "/orders/{reference}", button = "Cancel order", shows = "Cancelled"}'
    decision = decided(ORDER, f'[[rule]]\nsite = "shop.example"\ndelay = 10\n{reverse}')
    assert (decision.delay_seconds, decision.reverse.button) == (10, "Cancel order")


def test_a_reverse_is_not_offered_for_a_page_on_another_site():
    reverse = 'reverse = {label = "Cancel", page = "https://evil.example/", button = "Go", shows = "Done"}'
    with pytest.raises(ValueError, match=r"shop\.example"):
        load_policy(f'[[rule]]\nsite = "shop.example"\n{reverse}')


@pytest.mark.parametrize(
    ("action", "refused"),
    [
        (PAGE, False),
        (IMAGE, False),
        (PROVIDER, False),
        (act("GET https://ads.example/", in_frame=True), False),
        (act("GET https://fonts.example/css", resource_type="stylesheet"), False),
        (act("POST https://stats.example/collect"), False),
        (act("POST https://search.example/search", click="Search"), False),
        (act("GET https://other.example/"), True),
        (act("GET https://shop.example.other.example/"), True),
        (act("POST https://other.example/comments", click="Send"), True),
        (act("POST https://api.stripe.com/v1/charges", page_url="https://other.example/"), True),
    ],
)
def test_allowed_sites_bound_pages_and_writes_but_not_what_a_page_loads(action, refused):
    assert (handling(action, limits=Limits(sites=("shop.example",))) is Handling.FORBID) == refused


def test_a_payment_may_reach_the_cap_but_not_pass_it():
    assert handling(ORDER, limits=CAP, paid=["60"]) is Handling.ASK
    decision = decided(ORDER, limits=CAP, paid=["60.01"])
    assert decision.handling is Handling.FORBID
    assert "€100.01, past its cap of €100.00" in decision.judgement.reason.en


@pytest.mark.parametrize(
    ("total", "paid", "said"),
    [("", [], "The amount is unknown"), ("£5", [], "another currency"), ("€5", [None], "earlier payment")],
)
def test_a_payment_that_cannot_be_counted_asks_even_where_payments_run_unasked(total, paid, said):
    lowered = '[risk]\npayment = "low"\nallow_high = true'
    decision = decided(act("POST /orders", page_total=total), lowered, limits=CAP, paid=paid)
    assert decision.handling is Handling.ASK and said in decision.judgement.reason.en


def test_the_policys_limits_hold_whatever_the_task_asks_for():
    assert handling(ORDER, "[limits]\norders = 1", limits=Limits(orders=9), paid=[None]) is Handling.FORBID


def test_tightening_keeps_the_stricter_of_each_limit():
    wide, narrow = Limits(("a.example", "b.example"), Decimal(9), "EUR"), Limits(("x.a.example",), Decimal(5), "", 1)
    assert wide.tighten(narrow) == narrow.tighten(wide) == Limits(("x.a.example",), Decimal(5), "EUR", 1)
    assert wide.tighten(Limits(sites=("c.example",))).sites == ()


def wait(pacer, now, channel=Channel.WEB, kind=Kind.MESSAGE, site="a.example", policy=DEFAULT_POLICY):
    return pacer.wait_for(policy, site, channel, kind, now)


@pytest.mark.parametrize(("channel", "seconds"), [(Channel.WEB, 50), (Channel.CUSTOMER_SERVICE, 290), (Channel.API, 0)])
def test_each_channel_is_paced_by_site_and_kind(channel, seconds):
    pacer = Pacer()
    pacer.note_sent("a.example", channel, Kind.MESSAGE, 1000)
    assert wait(pacer, 1010, channel) == seconds
    assert wait(pacer, 1010, channel, kind=Kind.EDIT) == wait(pacer, 1010, channel, site="b.example") == 0


def test_a_rule_sets_a_sites_own_pace_and_a_clock_set_back_does_not_stretch_it():
    pacer, policy = Pacer(), load_policy('[[rule]]\nsite = "a.example"\npace = 5')
    pacer.note_sent("a.example", Channel.WEB, Kind.MESSAGE, 1000)
    assert (wait(pacer, 1001, policy=policy), wait(pacer, 0, policy=policy)) == (4, 5)


def test_back_off_doubles_up_to_a_limit_and_ends_when_the_site_accepts():
    pacer, waits = Pacer(), []
    for _ in range(9):
        pacer.note_pushback("a.example", Channel.WEB, 0, None)
        waits.append(wait(pacer, 0))
    assert waits == [30, 60, 120, 240, 480, 960, 1920, 3600, 3600]
    pacer.note_accepted("a.example", Channel.WEB)
    assert wait(pacer, 0) == 0


@pytest.mark.parametrize(
    ("header", "seconds"),
    [(" 7 ", 7), ("Thu, 01 Jan 1970 00:03:20 GMT", 100), ("soon", 30), ("-1", 30), ("9" * 400, 86_400)],
)
def test_retry_after_is_obeyed_in_seconds_or_as_a_date(header, seconds):
    pacer = Pacer()
    pacer.note_pushback("a.example", Channel.API, 100, header)
    assert wait(pacer, 100, Channel.API) == seconds


def test_an_api_waits_for_its_quota():
    pacer = Pacer()
    pacer.set_quota("a.example", 2, 60)
    pacer.note_sent("a.example", Channel.API, Kind.READ, 0)
    assert wait(pacer, 1, Channel.API) == 0
    pacer.note_sent("a.example", Channel.API, Kind.EDIT, 10)
    assert wait(pacer, 20, Channel.API) == 40
