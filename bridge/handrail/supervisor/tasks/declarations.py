"""What agents say of their next act. Word of an act can arrive after the next declaration, so each keeps its time."""

from collections import OrderedDict
from collections.abc import Callable

from handrail.supervisor.tasks.act import Declared
from handrail.supervisor.tasks.tasks import Task

MOST_SPEAKERS = 500
MOST_KEPT = 8  # for each


class Declarations:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._said: OrderedDict[str, list[tuple[float, Declared]]] = OrderedDict()

    def note(self, speaker: str, declared: Declared) -> None:
        """`speaker` is a task's id, or a grant's for an agent that has named no task."""
        self._said[speaker] = [*self._said.pop(speaker, [])[1 - MOST_KEPT :], (self._clock(), declared)]
        if len(self._said) > MOST_SPEAKERS:
            self._said.popitem(last=False)

    def of(self, task: Task, at: float, *, use: bool) -> Declared:
        """What held at that time. With `use`, it holds for no further act."""
        said = self._said.get(task.id if task.named else task.grant.id, [])
        for place in reversed(range(len(said))):
            since, declared = said[place]
            if since <= at:
                said[place] = (since, Declared() if use else declared)
                return declared
        return Declared()
