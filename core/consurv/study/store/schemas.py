"""What is stored as JSON. Each document states its format, and an older one is migrated on loading.

A test pins every schema, so a change to a record that one of them holds cannot pass unnoticed.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any

from pydantic import StringConstraints, TypeAdapter

from consurv.cohort.records import Reading
from consurv.errors import InputError
from consurv.evaluation.comparison import Comparison
from consurv.evaluation.scores import HorizonScores
from consurv.notices import Notice
from consurv.study.store import migrations

FORMAT = 2

# These become paths, and a study may come from someone else.
StudyId = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{16}$")]
FileName = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z-]*\.[a-z]+$")]


@dataclass(frozen=True)
class Schema[T]:
    key: str  # under which the document states its format
    record: type[T]
    # For each format that changed the document, the step that edits the one before into it.
    steps: Mapping[int, Callable[..., Any]] = field(default_factory=dict)

    @cached_property
    def adapter(self) -> TypeAdapter[T]:
        return TypeAdapter(self.record)

    def dump(self, record: T) -> bytes:
        fields = json.loads(self.adapter.dump_json(record))
        return json.dumps(fields | {self.key: FORMAT}, separators=(",", ":")).encode()

    def load(self, data: bytes, subject: str, *arrays: Any) -> T:
        """`subject` begins the message of a refusal. The steps may edit `arrays` too."""
        with damage_reported(subject):
            fields = json.loads(data)
            found = fields.get(self.key, 1)  # the parts of format 1 state none
            if found > FORMAT:
                raise InputError(
                    f"{subject} was saved by a newer version of ConSurv (format {found}; this "
                    f"version reads up to {FORMAT}). Upgrade ConSurv to open it."
                )
            for number in range(found + 1, FORMAT + 1):
                if number in self.steps:
                    self.steps[number](fields, *arrays)
            return self.adapter.validate_python(fields)


@dataclass(frozen=True)
class Manifest:
    """What a stored study holds. Replacing this one file is what commits a change."""

    id: StudyId
    created: str
    versions: dict[str, str]
    file_name: str
    patients: int
    events: int
    settings: dict[str, Any]
    horizon: float
    methods: dict[str, FileName]
    failures: dict[str, str]
    maps: dict[str, FileName]
    comparison: Comparison
    scores: dict[str, HorizonScores]
    sha256: dict[FileName, str]
    findings: tuple[Notice, ...] = ()
    trained_in_format: int = 1


STUDY = Schema("consurv_study_format", Manifest)
READING = Schema("consurv_reading_format", Reading, {2: migrations.reading_2})


@contextmanager
def damage_reported(subject: str) -> Iterator[None]:
    """Whatever a parser makes of damaged bytes, the user gets one message, free of their values."""
    try:
        yield
    except InputError, MemoryError, PermissionError:
        raise
    except Exception as error:
        raise InputError(
            f"{subject} is damaged: a part of it is missing or has changed. "
            "Restore it from a copy, or make it again."
        ) from error
