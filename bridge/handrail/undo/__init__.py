"""Takes actions back: keeps an entry for each, and runs it when the person asks."""

from handrail.supervisor.undoing import Handler, UndoPreview, UndoResult
from handrail.undo.undo import AGENT, Undo

__all__ = ["AGENT", "Handler", "Undo", "UndoPreview", "UndoResult"]
