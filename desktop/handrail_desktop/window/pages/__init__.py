"""The window's pages, in the sidebar's order."""

from handrail_desktop.window.pages.page import Page
from handrail_desktop.window.pages.tasks import TasksPage

PAGES: tuple[type[Page], ...] = (TasksPage,)
