"""A stage is a prompt in pipelines/prompts/ and the schema of its reply.

Instructions go in the system message alone. A trial's or a note's text is only ever a string in the JSON of a user
message, so it cannot close a delimiter or pose as another speaker.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict

from satir.resources import resource

_FOLDER = "pipelines/prompts"

Message = dict[str, str]


def _plain(schema: dict[str, Any]) -> None:
    """Titles and docstrings are for this code's readers, and would be paid for in every call."""
    schema.pop("description", None)
    for part in (schema, *schema["properties"].values()):
        part.pop("title", None)


class Reply(BaseModel):
    """No field has a default, so that the schema is one that strict servers accept."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, json_schema_extra=_plain)


R = TypeVar("R", bound=Reply)


@dataclass(frozen=True)
class Stage(Generic[R]):
    name: str
    reply: type[R]

    @cached_property
    def schema(self) -> dict[str, Any]:
        return self.reply.model_json_schema()

    @cached_property
    def instructions(self) -> str:
        # The schema is spelled out as well as sent, since some servers ignore it without a word.
        schema = json.dumps(self.schema, separators=(",", ":"))
        return f"{prompt('preamble')}\n\n{prompt(self.name)}\n\nThe reply's JSON Schema:\n{schema}"

    def opening(self, given: Mapping[str, object]) -> list[Message]:
        return [{"role": "system", "content": self.instructions}, data_message(given)]


def data_message(given: Mapping[str, object]) -> Message:
    text = json.dumps(given, ensure_ascii=False)
    return {"role": "user", "content": text.encode(errors="replace").decode()}


@cache
def prompt(name: str) -> str:
    return resource(f"{_FOLDER}/{name}.md").read_text(encoding="utf-8").strip()


def prompts_digest() -> str:
    texts = (prompt(file.stem) for file in sorted(resource(_FOLDER).glob("*.md")))
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()
