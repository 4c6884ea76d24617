"""The window's pages, in the sidebar's order."""

from handrail_desktop.window.pages.agents import AgentsPage
from handrail_desktop.window.pages.browser import BrowserPage
from handrail_desktop.window.pages.errands import ErrandsPage
from handrail_desktop.window.pages.lab import LabPage
from handrail_desktop.window.pages.page import Page
from handrail_desktop.window.pages.phone import PhonePage
from handrail_desktop.window.pages.policy import PolicyPage
from handrail_desktop.window.pages.receipts import ReceiptsPage
from handrail_desktop.window.pages.settings import SettingsPage
from handrail_desktop.window.pages.tasks import TasksPage
from handrail_desktop.window.pages.undo import UndoPage
from handrail_desktop.window.pages.waiting import WaitingPage
from handrail_desktop.window.pages.wallet import WalletPage

Pages = tuple[type[Page], ...]

DAILY: Pages = (WaitingPage, TasksPage, UndoPage, ReceiptsPage, ErrandsPage)
# These share one entry in the sidebar, and are tabs under it.
SET_UP: Pages = (AgentsPage, WalletPage, PolicyPage, PhonePage, SettingsPage)
OCCASIONAL: Pages = (BrowserPage, LabPage)
PAGES = DAILY + SET_UP + OCCASIONAL
