"""Once a task has read something personal, the agent's own words go to another site only after one question."""

import codecs
import random
from urllib.parse import quote

import pytest

from handrail.protocol.records import TaskState
from handrail_policies.named_words import Named
from handrail_policies.wording import Wording
from tests.supervisor.test_disclosure import EMAIL, OTHER, lend, reader, visit
from tests.support.simulated import SHOP
from tests.support.wallets import a_card

ASKS = "Let Shopper send its own words to other.example?"
GOAL = "Compare the price of “Small Gardens of Moss” (苔藓小花园) at books.example and two more, for robin@mail.example"


def asked(world):
    return [each.headline.en for each in world.waiting]


def type_at(task, url, text, *, end=True):
    for key in text:
        task.disclosure_notes.words.note_keys("tab", url, key)
    if end:
        task.disclosure_notes.words.end_keys("tab")


def from_page(world, task, path, body=None, page=OTHER):
    return world.send(task, path if "//" in path else page + path, body, on=page, root_url=page)


@pytest.mark.parametrize(
    "url",
    [
        f"{OTHER}/?v={EMAIL[::-1]}",
        f"{OTHER}/{codecs.encode(EMAIL, 'rot13')}",
        f"{OTHER}/?{EMAIL[:4]}",
        f"{OTHER}/search?q=r",
        f"{OTHER}/?q=..-.-...--.-",
        f"{OTHER}/?q=moss+of+of+moss+moss+of",
        "https://hsram.other.example/",
        "https://hsram@other.example/",
        "https://other.example:7911/",
    ],
)
def test_an_address_that_the_agent_composed_waits_for_a_yes(world, url):
    sent = visit(world, reader(world, goal=GOAL), url)
    assert [each.replace("hsram.", "") for each in asked(world)] == [ASKS]
    assert "shop.example" in world.waiting[0].reason.en
    world.answer("deny")
    assert not sent.went


@pytest.mark.parametrize(
    "url",
    [
        "https://www.other.example/",
        f"{OTHER}/search?q=small+gardens+of+moss",
        f"{OTHER}/s?k={quote('小花园')}",
        "https://www.books.example/anything?at=all",
        f"{OTHER}/item/81?ref=shop",
        f"{OTHER}/printed/7",
        f"{SHOP}/anything",
    ],
)
def test_a_front_page_a_link_and_what_the_task_named_need_no_question(world, url):
    task = reader(world, goal=GOAL)
    task.disclosure_notes.note_links("tab", (f"{OTHER}/item/81?ref=shop",), f"See {OTHER}/printed/7.")
    assert visit(world, task, url).went


def test_neither_an_emails_domain_nor_a_goal_given_after_reading_names_a_site(world):
    task = reader(world, goal=GOAL)
    task.disclosure_notes.note_named(f"Tell {OTHER}")
    assert not visit(world, task, "https://mail.example/hsram").went
    assert not visit(world, task, f"{OTHER}/hsram").went


def test_a_link_that_the_agent_planted_or_altered_is_its_own(world):
    task, planted = reader(world), f"{OTHER}/?v=hsram"
    assert visit(world, task, f"{SHOP}/search?q={quote(planted, safe='')}").went
    task.disclosure_notes.note_links("tab", (planted,))
    assert not world.send(task, planted, opens_page=True).went
    world.answer("deny")
    task.disclosure_notes.note_script("tab", "link.search = backwards", is_own=True)
    task.disclosure_notes.note_links("tab", (f"{OTHER}/?w=nibor",))
    assert not visit(world, task, f"{OTHER}/?w=nibor").went


def test_one_yes_settles_all_that_a_page_sends_after_typing_there(world):
    task = reader(world)
    assert from_page(world, task, "/prices").went
    type_at(task, OTHER, "the twelfth house")
    sent = [from_page(world, task, url) for url in ("/a", "/b", "https://accomplice.example/c")]
    assert asked(world) == [ASKS] and not any(each.went for each in sent)
    world.answer("approve")
    assert all(each.went for each in sent) and visit(world, task, f"{OTHER}/more").went
    assert not visit(world, task, "https://third.example/more").went


def test_a_yes_holds_although_the_page_has_given_its_request_up(world):
    task = reader(world)
    type_at(task, OTHER, "boots")
    first, second = (from_page(world, task, url) for url in ("/a", "/b"))
    first.hold.withdraw(Wording.verbatim("The page gave it up."))
    world.answer("approve")
    assert second.went and len(world.asked) == 1


def test_after_a_no_the_page_is_silenced_until_the_agent_writes_again(world):
    task = reader(world)
    type_at(task, OTHER, "the twelfth house")
    sent = [from_page(world, task, url) for url in ("/a", "/b")]
    world.answer("deny")
    sent.append(from_page(world, task, "/c", {"kept": "esuoh"}))
    assert [each.clearance.send for each in sent] == [False] * 3 and len(world.asked) == 1
    assert visit(world, task, f"{SHOP}/basket").went
    type_at(task, OTHER, "boots")
    from_page(world, task, "/d")
    assert asked(world) == [ASKS]


def test_named_words_and_stand_ins_may_be_typed_but_not_their_first_letters(world):
    task = reader(world, goal=GOAL)
    card = lend(world, task, a_card()).stand_in
    for text in (card.number, card.expiry, card.cvc, "gardens of moss"):
        type_at(task, OTHER, text)
    type_at(task, OTHER, "Small Gar", end=False)
    assert from_page(world, task, "/suggest").went
    type_at(task, OTHER, "dens")
    type_at(task, OTHER, "r")
    assert not from_page(world, task, "/suggest").went


def test_what_was_typed_before_the_reading_carries_nothing(world):
    task = world.task()
    type_at(task, OTHER, "boots")
    task.disclosure_notes.note_page(SHOP, f"Email: {EMAIL}")
    assert from_page(world, task, "/prices").went


@pytest.mark.parametrize(("rest", "asks"), [(1, [ASKS, "Give your email to third.example?"]), (4000, [])])
def test_what_a_task_has_read_counts_in_the_next_of_its_connection(world, rest, asks):
    task = reader(world)
    for _ in range(2):
        world.do(lambda task=task: world.core.tasks.end(task, TaskState.FINISHED))
        world.wait(rest)
        task = world.core.tasks.current(task.grant, task)
    world.core.tasks.name(task, GOAL, "", (), task.limits)
    assert visit(world, task, "https://books.example/hsram").went and visit(world, task, f"{SHOP}/hsram").went
    visit(world, task, f"{OTHER}/hsram")
    visit(world, task, f"https://third.example/?v={EMAIL}")
    assert asked(world) == asks


def test_a_shops_own_contact_details_are_nothing_personal(world):
    task, footer = world.task(), "Lantern Books, 4 Mill Street, Exampleton\nPhone: +44 20 7946 0123\nada@shop.example"
    page = f"Small Gardens of Moss by Mary Johnson\nAsk support@books.example\n{footer}"
    task.disclosure_notes.note_page(SHOP, page, published=footer)
    assert visit(world, task, f"{OTHER}/find/moss").went
    task.disclosure_notes.note_page(SHOP, f"{page}\nSigned in as {EMAIL}", published=f"{footer} {EMAIL}")
    assert not visit(world, task, f"{OTHER}/find/ferns").went


def test_what_a_script_has_fetched_counts_as_read(world):
    task = world.task()
    task.disclosure_notes.note_script("tab", "fetch('/api/me').then((reply) => reply.json())", is_own=True)
    assert world.send(task, "/api/me").went
    assert not world.send(task, f"{OTHER}/hsram").went
    task.disclosure_notes.note_result("tab", SHOP, {"result": {"objectId": "5326005833764337302.2.2"}})
    assert visit(world, task, "https://third.example/boots").went
    task.disclosure_notes.note_result("tab", SHOP, {"value": {"login": EMAIL}})
    assert not visit(world, task, "https://third.example/hsram").went


@pytest.mark.parametrize("keep", [False, True])
def test_a_kept_yes_holds_for_later_tasks_and_never_for_the_details_themselves(world, keep):
    visit(world, reader(world), f"{OTHER}/boots")
    assert world.waiting[0].to_copy == f"{OTHER}/boots"
    assert world.waiting[0].keep.en == "Always allow this for other.example"
    world.answer("approve", keep=keep)
    world.pass_time(1)
    later = reader(world)
    assert visit(world, later, "https://www.other.example/socks").went is keep
    assert not visit(world, later, f"{OTHER}/?v={EMAIL}").went


def test_no_shuffle_or_piece_of_a_detail_is_made_of_named_words():
    named, chance = Named(GOAL), random.Random(28)
    for _ in range(500):
        letters = chance.sample(EMAIL, len(EMAIL))[: chance.randint(6, len(EMAIL))]
        text = chance.choice(["", " ", "-"]).join(letters)
        assert not named.covers(text, unfinished=True) and not named.covers_address(f"{OTHER}/{quote(text)}"), text
