"""A question about a cohort that can be settled in more than one way."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from consurv.cohort.records import keyword_of, option_of
from consurv.questions import Answer, Question


@dataclass(frozen=True)
class Reply:
    """One way to settle a question: what the user would say, and the `Choices` that say it."""

    label: str
    changes: dict[str, Any]

    def as_options(self) -> str:
        return shlex.join(word for pair in self.changes.items() for word in option_words(*pair))

    def as_keywords(self) -> str:
        return ", ".join(f"{keyword_of(name)}={value!r}" for name, value in self.changes.items())


class Fork(Question):
    """Settled by one of the `answers` for `field`, if there are any, or by one of the `replies`."""

    def __init__(
        self, prompt: str, field: str, replies: Iterable[Reply], answers: Iterable[Answer] = ()
    ) -> None:
        self.replies = tuple(replies)
        super().__init__(prompt, field, answers)

    def _message(self, how: str) -> str:
        spelt = Reply.as_options if how == self.option else Reply.as_keywords
        named = self.answers or all(self.field not in reply.changes for reply in self.replies)
        head = f"{super()._message(how)} Or else:" if named else f"{self.prompt} Answer with:"
        return "\n".join([head, *(f"  {spelt(one)}  ({one.label})" for one in self.replies)])


def option_words(field: str, given: Any) -> list[str]:
    """One field of `Choices` as command-line arguments, not yet quoted for a shell."""
    if not given or given is True:
        return [option_of(field)] if given else []
    values = given if isinstance(given, tuple) else [given]
    if field == "where":
        values = [("=" if len(one) == 2 else "").join(one) for one in given]
    return [word for value in values for word in (option_of(field), value)]
