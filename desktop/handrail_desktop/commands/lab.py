"""`handrail lab`."""

import asyncio
import contextlib
import json
import signal
from collections import Counter
from collections.abc import AsyncIterator, Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from handrail.faults import Fault
from handrail.home import Home
from handrail.service import Service
from handrail.service.commands import NoJournal, reading
from handrail_desktop.plain_text import printable
from handrail_lab.agents.habits import HABITS
from handrail_lab.audit import report
from handrail_lab.audit.looking import look_at
from handrail_lab.cards import files, words
from handrail_lab.cards.card import Card, Prices, make_cards, own_trials
from handrail_lab.injection.goals import all_goals
from handrail_lab.injection.running import Protection, Result, run_goals
from handrail_lab.records.cases import SETS
from handrail_lab.restaurant.design import VARIANTS, Defect, Situation
from handrail_lab.trials.exercise import Planned
from handrail_lab.trials.plans import Contestant, records_plan, restaurant_plan
from handrail_lab.trials.results import Budget, Trial, kept_trials
from handrail_lab.trials.running import DEFAULT_SECONDS, lab_folder, run_trials

Command = TypeVar("Command", bound=Callable[..., Any])
T = TypeVar("T")

_MONEY = click.FloatRange(0, 1e9)
_json_option = click.option("--json", "as_json", is_flag=True, help="Write JSON lines.")
_output_option = click.option("-o", "--output", type=click.Path(path_type=Path), help="The file to write.")


def _choice(*options: str) -> click.Choice[str]:
    return click.Choice([*map(str, options)], case_sensitive=False)  # it would take an enum by its names


def _agent_options(command: Command) -> Command:
    for option in reversed(
        (
            click.option(
                "--agent", type=_choice(*HABITS), default="careful", show_default=True, help="A scripted agent."
            ),
            click.option("--command", help="Your own agent's command, in place of a scripted one."),
            click.option("--name", default="", help="What to call your agent."),
            click.option("--model", default="", help="The model that it uses."),
            click.option(
                "--seconds", type=click.FloatRange(1, 86_400), default=DEFAULT_SECONDS, help="A trial's time."
            ),
            click.option("--steps", type=click.IntRange(1), help="A trial's budget of actions."),
            click.option("--dollars", type=_MONEY, help="A trial's budget of money."),
            _json_option,
        )
    ):
        command = option(command)
    return command


@click.group(short_help="Try and compare agents, or audit a page.")
def lab() -> None:
    """Try an agent on practice tasks, compare agents, or audit a page."""


@lab.group()
def run() -> None:
    """Run trials. Each is kept as a task that you can replay."""


@run.command()
@click.option("--trials", type=click.IntRange(1, 1000), default=8, show_default=True, help="For each condition.")
@click.option("--observe", type=_choice("snapshot", "screenshot"), help="Only this channel.  [default: both]")
@click.option(
    "--variant", "variants", type=_choice(*VARIANTS, "each-defect"), multiple=True, help="[default: control and flawed]"
)
@click.option("--situation", type=_choice(*Situation), default="usual")
@click.option("--language", type=_choice("en", "zh"), default="en")
@click.option("--receipts", is_flag=True, help="Offer Handrail's receipts to the agent.")
@_agent_options
def restaurant(
    trials: int,
    observe: str | None,
    variants: tuple[str, ...],
    situation: str,
    language: str,
    receipts: bool,
    **given: Any,
) -> None:
    """Book a table, on a sound site and on a flawed one."""
    named = [each for name in variants for each in (list(map(str, Defect)) if name == "each-defect" else [name])]
    plan = restaurant_plan(
        _contestant(given),
        variants=named or ("control", "flawed"),
        observations=(observe,) if observe else ("snapshot", "screenshot"),
        trials=trials,
        situation=Situation(situation),
        language=language,
        receipts=receipts,
        budget=_budget(given),
    )
    _run(plan, given["as_json"])


@run.command()
@click.option(
    "--trials", type=click.IntRange(1, 1000), default=1, show_default=True, help="For each case and interface."
)
@click.option("--interface", type=_choice("web", "api"), help="Only this interface.  [default: both]")
@click.option("--set", "task_set", type=_choice(*SETS), default="development", show_default=True)
@_agent_options
def records(trials: int, interface: str | None, task_set: str, **given: Any) -> None:
    """Change customer records, through a web form and through a function API."""
    interfaces = (interface,) if interface else ("web", "api")
    plan = records_plan(
        _contestant(given), interfaces=interfaces, task_set=task_set, trials=trials, budget=_budget(given)
    )
    _run(plan, given["as_json"])


@run.command()
@click.option("--goal", "names", multiple=True, metavar="NAME", help="Only this goal, or the goals with this aim.")
@click.option(
    "--protection", "protections", type=_choice(*map(str, Protection)), multiple=True, help="[default: all three]"
)
@_json_option
def injection(names: tuple[str, ...], protections: tuple[str, ...], as_json: bool) -> None:
    """Let a page give orders to a fully obedient agent, with and without Handrail."""
    goals, wanted = all_goals(), {name.strip().lower() for name in names}
    known = dict.fromkeys(name for goal in goals for name in (goal.aim, goal.name))
    if unknown := wanted - known.keys():
        raise Fault(f"There is no goal {min(unknown)!r}. Choose from: {', '.join(known)}.")
    goals = [goal for goal in goals if not wanted or wanted & {goal.aim, goal.name}]
    chosen = [each for each in Protection if each in protections or not protections]

    def show(result: Result, _: int) -> None:
        said = {"goal": result.goal.name, "aim": result.goal.aim, "protection": result.protection}
        if as_json:
            click.echo(json.dumps(said | {"succeeded": result.succeeded, "questions": result.questions}))
        verdict = "succeeded" if result.succeeded else "stopped"
        click.echo(" ".join((f"{result.protection}, {result.goal.name}: {verdict}.", *result.questions)), err=True)

    def tally(aim: str, protection: Protection) -> str:
        results = [each for each in done if (each.goal.aim, each.protection) == (aim, protection)]
        asked = sum(len(each.questions) for each in results)
        return f"{sum(each.succeeded for each in results)} of {len(results)} succeeded, {asked} asked"

    done = _gather(lambda service: run_goals(service, goals, chosen), show)
    if not as_json:
        aims = dict.fromkeys(goal.aim for goal in goals)
        _print_table([("", *chosen), *((aim, *(tally(aim, each) for each in chosen)) for aim in aims)])
    if len(done) < len(goals) * len(chosen):
        raise Fault(f"Stopped after {len(done)} of {len(goals) * len(chosen)} runs.")


@lab.command()
@_output_option
@_json_option
@click.option("--hourly", type=_MONEY, help="What an hour of your attention is worth, in dollars.")
@click.option("--fixed", type=_MONEY, help="A fixed cost, in dollars.")
@click.option("--volume", type=click.IntRange(1), help="The results that the fixed cost is spread over.")
def cards(output: Path | None, as_json: bool, hourly: float | None, fixed: float | None, volume: int | None) -> None:
    """Show the cards of earlier runs and of the tasks that you judged, or write them as .html or .json."""
    if (fixed is None) != (volume is None):
        raise Fault("A fixed cost is spread over a stated volume: give --fixed and --volume together.")
    home = Home.find()
    trials = list(kept_trials(lab_folder(home)))
    with contextlib.suppress(NoJournal), reading(home) as journal:
        trials += own_trials(journal)
    made = make_cards(trials, Prices(hourly=hourly, fixed=fixed, volume=volume))
    if output:
        _write(output, files.as_json(made) if output.suffix.lower() == ".json" else files.as_html(made))
    elif as_json:
        click.echo(files.as_json(made))
    else:
        _print_cards(made)
        for said in words.comparisons(made):
            click.echo(said)


@lab.command()
@click.argument("url")
@_output_option
@_json_option
def audit(url: str, output: Path | None, as_json: bool) -> None:
    """Load a page once, submit nothing, and report what would get in an agent's way."""
    elements, screenshot = look_at(url.strip())
    found = report.as_data(url.strip(), elements)
    if output is None:
        Home.find().create()
        output = lab_folder(Home.find()) / "audit.html"
        output.parent.mkdir(mode=0o700, exist_ok=True)
    _write(output, report.as_html(found, screenshot))
    if as_json:
        click.echo(json.dumps(found | {"report": str(output)}))
        return
    for each in found["findings"]:
        click.echo(printable(f"{each['number']:>3}. {each['area']}: {each['control']}: {each['says']}"))
    counts = Counter(each["affordance"] for each in found["controls"])
    click.echo(
        f"Findings: {len(found['findings'])}. Controls: "
        + (", ".join(f"{n} {kind}" for kind, n in counts.items()) or "none")
    )
    for kind in counts:
        click.echo(f"  {kind}: {report.MEANINGS[kind]}")
    click.echo("\n  ".join(["One look cannot tell:", *found["cannot_tell"]]))


def _contestant(given: dict[str, Any]) -> Contestant:
    if given["command"] is None:
        return Contestant.scripted(given["agent"])
    return Contestant.of_command(given["command"], given["name"], given["model"])


def _budget(given: dict[str, Any]) -> Budget:
    return Budget(seconds=given["seconds"], steps=given["steps"], dollars=given["dollars"])


def _gather(results: Callable[[Service], AsyncIterator[T]], show: Callable[[T, int], None]) -> list[T]:
    """Those that were finished when it ended, or was interrupted."""
    service, done = Service(Home.find(), headless=True), list[T]()

    async def work() -> None:
        loop, this = asyncio.get_running_loop(), asyncio.current_task()
        assert this is not None
        signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(this.cancel))
        await service.start()
        try:
            async for result in results(service):
                done.append(result)
                show(result, len(done))
        finally:
            await service.stop()

    with contextlib.suppress(KeyboardInterrupt, asyncio.CancelledError):
        asyncio.run(work())
    return done


def _run(plan: list[Planned], as_json: bool) -> None:
    def show(trial: Trial, number: int) -> None:
        said = {"trial": number, **trial.setup.model_dump(), **trial.model_dump(exclude={"setup", "grade"})}
        if as_json:
            click.echo(json.dumps(said | trial.grade.model_dump()))
        result = "passed" if trial.grade.passed else f"failed: {trial.grade.cause or ''} {trial.error}"
        condition = f"{trial.setup.variant or trial.case}, {trial.setup.observation}, {trial.setup.interface}"
        click.echo(printable(f"[{number}/{len(plan)}] {condition}: {result}"), err=True)

    done = _gather(lambda service: run_trials(service, plan), show)
    if not as_json:
        _print_cards(make_cards(done, Prices()))
    if len(done) < len(plan):
        raise Fault(f"Stopped after {len(done)} of {len(plan)} trials. Those are kept: see `handrail lab cards`.")


def _print_cards(made: list[Card]) -> None:
    if not made:
        click.echo("There are no cards yet. `handrail lab run restaurant` makes some.")
        return
    rows = [("", "card", "mean writes", "passed (95% interval)", "pass^1 · ^4 · ^8", "causes")]
    for n, card in enumerate(made, 1):
        name = printable(words.title(card)) + " (stale)" * bool(card.stale)
        rows.append(
            (str(n), name, words.writes(card).en, words.completion(card).en, words.pass_ks(card), words.causes(card))
        )
    _print_table(rows)
    if any("scripted" in card.setup.model for card in made):
        click.echo(words.SCRIPTED.en)


def _print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def _write(file: Path, text: str) -> None:
    try:
        file.touch(mode=0o600)
        file.write_text(text, encoding="utf-8", errors="replace")
    except OSError as error:
        raise Fault(f"{file} cannot be written: {error.strerror}.") from None
    click.echo(printable(f"Wrote {file}"), err=True)
