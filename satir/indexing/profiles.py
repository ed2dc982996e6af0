"""Named sets of `satir index` options: the files in pipelines/profiles/, or a user's own."""

import tomllib
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from satir.errors import SatirError
from satir.resources import resource

_FOLDER = "pipelines/profiles"


class Profile(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)

    llm: str | None = None
    terminology: str | None = None
    linker: bool | None = None
    encoder: str | None = None


def load_profile(name: str) -> Profile:
    shipped = {file.stem: file for file in sorted(resource(_FOLDER).glob("*.toml"))}
    try:
        return Profile.model_validate(
            tomllib.loads(shipped.get(name, Path(name)).read_text(encoding="utf-8-sig"))
        )
    except OSError as error:
        raise SatirError(
            f"{name}: cannot read the profile: {error.strerror}. Name a TOML file, or one of: {', '.join(shipped)}."
        ) from error
    except ValidationError as error:
        fault = error.errors()[0]
        raise SatirError(f"{name}: {fault['loc'][0]}: {fault['msg']}.") from error
    except ValueError as error:
        raise SatirError(f"{name}: the profile is not TOML: {error}.") from error
