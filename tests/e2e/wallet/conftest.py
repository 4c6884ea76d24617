import pytest

from tests.support.wallets import a_card, a_password


def _kept(rig, item):
    rig.service.wallet.add(item)
    yield item
    rig.service.wallet.remove(item.name)


@pytest.fixture
def card(rig):
    yield from _kept(rig, a_card())


@pytest.fixture
def password(rig, site):
    yield from _kept(rig, a_password(site.url))
