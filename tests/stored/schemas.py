"""Every stored document's schema, without its prose."""

from consurv.inference.added_value_store import SCHEMA as ADDED_VALUE
from consurv.study.store.maps import MAP
from consurv.study.store.methods import METHOD
from consurv.study.store.model_file import MODEL
from consurv.study.store.schemas import READING, STUDY
from consurv.study.store.selections import SELECTION
from consurv.validation.store import SCHEMAS

ALL = (STUDY, READING, METHOD, MAP, MODEL, SELECTION, ADDED_VALUE, *SCHEMAS.values())


def stored_fields():
    """For each record that is stored, its fields and their types."""
    records = {}
    for schema in ALL:
        whole = schema.adapter.json_schema()
        for title, record in ({whole["title"]: whole} | whole.get("$defs", {})).items():
            records[title] = {
                name: {key: value for key, value in field.items() if key != "title"}
                for name, field in record.get("properties", {"alias": record}).items()
            }
    return records
