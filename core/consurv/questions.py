"""What the input leaves open, as data: a page offers a choice, a command names its option."""

from collections.abc import Iterable
from dataclasses import dataclass

from consurv.errors import InputError
from consurv.words import counted, listed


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
    """The work cannot go on until the user fills `field`, of `Choices` or of the call.

    `prompt` is the question alone. The message adds Python's `keyword` and the `answers`.
    """

    def __init__(self, prompt: str, field: str, answers: Iterable[Answer] = ()) -> None:
        self.prompt = prompt
        self.field = field
        self.answers = tuple(answers)
        super().__init__(self._message(f"{self.keyword}=…"))

    @property
    def keyword(self) -> str:
        """A repeatable option is named for one of its values."""
        return self.field.replace("_values", "_value")

    @property
    def option(self) -> str:
        return "--" + self.keyword.replace("_", "-")

    @property
    def for_terminal(self) -> str:
        return self._message(self.option)

    def _message(self, how: str) -> str:
        offer = f": {listed(map(str, self.answers), 'or')}" if self.answers else ""
        return (
            f"{self.prompt} Answer with {how}{offer}{'' if how[-1] == '…' and not offer else '.'}"
        )
