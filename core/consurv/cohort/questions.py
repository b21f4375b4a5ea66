"""What a file leaves open, put so that a page can offer a choice and a command an option."""

from collections.abc import Iterable
from dataclasses import dataclass

from consurv.errors import InputError
from consurv.words import counted, listed

_OPTIONS = {"event_values": "--event-value"}


@dataclass(frozen=True)
class Answer:
    """A possible answer, and how many rows have it where that means something."""

    value: str
    count: int | None = None

    def __str__(self) -> str:
        if self.count is None:
            return self.value
        return f"{self.value} ({counted(self.count, 'row')})"


class Question(InputError):
    """The reading cannot go on until the user fills `field` of `Choices`.

    `prompt` is the question alone; the message adds the command-line `option` and the `answers`.
    """

    def __init__(self, prompt: str, field: str, answers: Iterable[Answer] = ()) -> None:
        self.prompt = prompt
        self.field = field
        self.option = _OPTIONS.get(field, "--" + field.replace("_", "-"))
        self.answers = tuple(answers)
        offer = f": {listed(map(str, self.answers), 'or')}" if self.answers else ""
        super().__init__(f"{prompt} Answer with {self.option}{offer}.")
