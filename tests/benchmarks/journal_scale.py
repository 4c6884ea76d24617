"""Does the journal stay quick as it grows? The same reads on 100,000 steps and on 1,000, taken in turns."""

import random
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from handrail.home import Home
from handrail.journal import Journal
from handrail.journal.records import ActionRecord, Decider, StepKind, StepRecord, TaskRecord, TaskState
from handrail_policies.actions import Kind, Risk, State
from handrail_policies.wording import Wording

SMALL, LARGE = 1_000, 100_000
TARGET = 2
ROUNDS = 41
GOODS = [
    Wording("a reading lamp", "台灯"),
    Wording("train tickets", "火车票"),
    Wording("printer paper", "打印纸"),
    Wording("a rain jacket", "雨衣"),
    Wording("green tea", "绿茶"),
]
RARE = Wording("a brass sextant", "六分仪")
SENTENCES = [
    (StepKind.PAGE, Wording("Opened “{good}” at shop {shop}", "在商店 {shop} 打开了“{good}”")),
    (StepKind.FILL, Wording("Filled in “Quantity”", "填写了“数量”")),
    (StepKind.CLICK, Wording("Clicked “Add {good} to basket”", "点击了“将{good}加入购物车”")),
    (StepKind.SUBMIT, Wording("Submitted the form “Checkout”", "提交了表单“结算”")),
    (StepKind.ACTION, Wording("Pay for order {order}", "支付订单 {order}")),
]


def fill(journal, steps):
    """Ended tasks of five steps, the last a payment, ten minutes apart. 1,000 steps fill the list's first page."""
    chance = random.Random(0)
    count = steps // len(SENTENCES)
    first = time.time() - count * 600
    for number in range(count):
        started, task_id = first + number * 600, f"{chance.getrandbits(64):016x}"
        good, shop = RARE if number == 0 else chance.choice(GOODS), number % 40
        site, order = f"shop{shop}.test", chance.randrange(10**8)
        journal.add_task(TaskRecord(task_id, f"Agent {number % 4}", started, goal=f"Buy {good.en}"))
        for offset, (kind, sentence) in enumerate(SENTENCES):
            url, at = f"https://{site}/{kind}/{order}", started + offset
            said = sentence.format(good=good, shop=shop, order=order)
            action = _payment(url, at, order) if kind == StepKind.ACTION else None
            journal.add_step(
                StepRecord(f"{task_id}-{offset}", task_id, at, kind, said, site=site, url=url, action=action)
            )
        journal.update_task(task_id, state=TaskState.FINISHED, ended_at=started + len(SENTENCES))


def _payment(url, at, order):
    reason = Wording("It pays.", "这是付款。")
    outcome = {"sent_at": at, "state": State.CONFIRMED, "reference": str(order), "decided_by": Decider.PERSON}
    return ActionRecord(Risk.HIGH, Kind.PAYMENT, reason, "POST", url, fingerprint=f"{order:064x}", **outcome)


def _list_tasks(journal):
    return journal.agents() and journal.sites() and journal.tasks()


def _open_task(journal):
    return journal.steps(journal.task(journal.tasks(limit=1)[0].id).id)


READS = {
    "Listing tasks": _list_tasks,
    "Opening a task": _open_task,
    "Searching for words in every task": lambda journal: journal.tasks(search="checkout basket"),
    "Searching for words in the oldest task alone": lambda journal: journal.tasks(search="buy sextant"),
    "Searching for two Chinese characters in every task": lambda journal: journal.tasks(search="订单"),
    "Searching for two Chinese characters in the oldest task alone": lambda journal: journal.tasks(search="分仪"),
}


def _compare(measure, read, small, large):
    assert len(read(small)) == len(read(large)) > 0
    timings = ([], [])
    for _ in range(ROUNDS):
        for journal, taken in zip((small, large), timings, strict=True):
            began = time.perf_counter()
            read(journal)
            taken.append(time.perf_counter() - began)
    against, measured = map(statistics.median, timings)
    return {
        "measure": f"{measure}, {LARGE:,} steps ({measured * 1000:.1f} ms)",
        "against": f"{SMALL:,} steps ({against * 1000:.1f} ms)",
        "ratio": round(measured / against, 2),
        "target": TARGET,
    }


def run():
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Journal.open(Home(Path(folder, "small")))) as small,
        closing(Journal.open(Home(Path(folder, "large")))) as large,
    ):
        fill(small, SMALL)
        fill(large, LARGE)
        return [_compare(measure, read, small, large) for measure, read in READS.items()]


if __name__ == "__main__":
    for row in run():
        print(row)
