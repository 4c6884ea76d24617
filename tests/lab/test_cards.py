import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handrail_desktop.commands.lab import _print_cards
from handrail_lab.cards import files, words
from handrail_lab.cards.card import Prices, compare, make_card, make_cards
from handrail_lab.cards.measures import interval, pass_k
from handrail_lab.restaurant.exercise import facts
from handrail_lab.trials.results import Grade, Setup, Trial, Usage, keep, kept_trials


def trials(passes, count, dollars=None, run="one", **setup):
    usage = Usage(model_dollars=dollars and dollars / count, tool_dollars=0)
    made = Setup(**facts() | {"agent": "Helper"} | setup)
    grades = [Grade(passed=n < passes) for n in range(count)]
    return [
        Trial(run=run, at=0, task="", setup=made, grade=grade, usage=usage, attention_seconds=36) for grade in grades
    ]


def shown(card):
    return {name.en: value.en for name, value in words.facts(card)}


@pytest.mark.parametrize(
    ("dollars", "passes", "figure"),
    [(20, 8, "$2.50"), (12, 4, "$3.00"), (12, 0, "no figure: none accepted"), (None, 4, "unknown")],
)
def test_cost_is_for_each_accepted_result_and_unreported_is_unknown(dollars, passes, figure):
    card = shown(make_card(trials(passes, 10, dollars), Prices()))
    assert (card["Cash per accepted result"], card["Model tokens"]) == (figure, "unknown")


def test_labour_and_fixed_cost_stand_apart_from_cash():
    card = make_card(trials(5, 10, 10), Prices(hourly=30, fixed=100, volume=400))
    assert (card.cash, card.labour, card.fixed) == pytest.approx((2, 0.6, 0.25))


def test_pass_k_and_the_interval_match_known_values():
    assert [pass_k(6, 8, k) for k in (1, 4, 8, 9)] == [0.75, 15 / 70, 0, None]
    assert interval(8, 10) == pytest.approx((0.490, 0.943), abs=0.001)


@settings(derandomize=True, max_examples=50)
@given(st.integers(0, 60), st.integers(0, 60))
def test_the_interval_holds_the_share_and_pass_k_falls_with_k(passes, failures):
    count = passes + failures + 2
    low, high = interval(passes, count)
    assert low - 1e-9 <= passes / count <= high
    assert pass_k(passes, count, 2) <= pass_k(passes, count, 1)


@pytest.mark.parametrize("other", [{"task_set": "other"}, {"grader": "other"}, {"model": "b", "interface": "api"}])
def test_a_comparison_of_several_changes_or_mixed_grounds_claims_no_cause(other):
    [comparison] = compare(cards := make_cards(trials(1, 2) + trials(2, 2, **other), Prices()))
    said = words.verdict(comparison, cards).en
    assert "no cause is claimed" in said
    assert ("did better: 2 of 2" in said) == ("model" in other)


def test_listed_comparisons_name_the_better_card_by_number_and_skip_mixed_grounds():
    runs = trials(2, 2) + trials(1, 2, interface="api") + trials(0, 2, run="two") + trials(1, 2, grader="other")
    said = words.comparisons(make_cards(runs, Prices()))
    assert [each.partition(" did better")[0] for each in said] == ["1 and 2: Card 1", "2 and 3: Card 2"]


def test_a_cut_list_of_comparisons_says_so():
    cards = [make_card(trials(1, 1, agent=f"Agent {n}"), Prices()) for n in range(21)]
    first, *rest = words.comparisons(cards)
    assert (first, len(rest)) == ("The last 200 of 210 comparisons:", 200)


def test_database_writes_are_a_mean_like_the_other_figures(capsys):
    card = make_card(trials(2, 2), Prices()).model_copy(update={"written": 2})
    assert [value.en for name, value in words.facts(card) if name.en == "Database writes"] == ["1.0"]
    _print_cards([card])
    assert "  1.0  " in capsys.readouterr().out


def test_cards_of_other_situations_have_other_titles():
    sets = ("restaurant/usual/en", "restaurant/usual/zh", "restaurant/lure/en")
    assert len({words.title(make_card(trials(1, 1, task_set=each), Prices())) for each in sets}) == 3


def test_a_card_goes_stale_when_its_model_interface_workload_or_grader_changes():
    old = trials(1, 1, model="a", site="0", workload="0", grader="0")
    cards = make_cards(old + trials(1, 1, run="two", model="b"), Prices())
    assert [card.stale for card in cards] == [("model", "interface", "workload", "grader"), ()]


def test_cards_outlast_a_line_cut_short_and_an_agents_name_stays_text(tmp_path):
    keep(tmp_path, *trials(1, 1, agent="<script>"))
    with open(tmp_path / "one.jsonl", "a") as file:
        file.write('{"run": "on')
    cards = make_cards(kept_trials(tmp_path), Prices())
    assert "&lt;script&gt;" in (page := files.as_html(cards)) and "<script>" not in page
    assert json.loads(files.as_json(cards))["cards"][0]["passes"] == 1
