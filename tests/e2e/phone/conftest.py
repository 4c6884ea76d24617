import pytest

from tests.support import phones


@pytest.fixture(scope="module")
def phone(shared_rig):
    with phones.served_phone(shared_rig) as phone:
        yield phone


@pytest.fixture(scope="module")
def other_browser(playwright):
    browser = phones.launch(playwright)
    yield browser
    browser.close()


@pytest.fixture
def new_handset(other_browser):
    made = []
    yield lambda **options: made.append(phones.handset(other_browser, **options)) or made[-1]
    for page in made:
        page.context.close()
    assert [complaint for page in made for complaint in page.complaints] == []


@pytest.fixture
def handset(rig, phone, new_handset):
    return phones.pair(rig, phone, new_handset())
