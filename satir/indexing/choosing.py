"""The options of `satir index` as fields of `Choices`. An option wins over a profile, and both over the index."""

from os import PathLike
from pathlib import Path

from satir.corrections import load
from satir.errors import SatirError
from satir.indexing.profiles import Profile, load_profile
from satir.llm.endpoint import missing_setup
from satir.search.encoder import NONE, choice_of

Given = str | PathLike[str] | None


def choose(
    profile: Given,
    llm: str | None,
    encoder: Given,
    terminology: Given,
    linker: bool | None,
    corrections: Given,
    *,
    calling: bool,
) -> dict[str, object]:
    """Only what was chosen. `calling` tells whether a model would be called from this machine."""
    preset = Profile() if profile is None else load_profile(str(profile))
    llm = preset.llm if llm is None else llm
    linker = preset.linker if linker is None else linker
    encoder, terminology = encoder or preset.encoder, terminology or preset.terminology
    chosen: dict[str, object] = {}
    if llm is not None:
        if not llm.strip():
            raise SatirError("llm must name a model, or be none.")
        chosen["llm"] = None if llm == NONE else llm
    if encoder is not None:
        chosen["encoder"] = choice_of(str(encoder))
    if terminology is not None:
        chosen["terminology"] = None if terminology == "default" else str(Path(terminology).absolute())
    if linker is not None:
        chosen["linker"] = linker
    if corrections is not None:
        chosen["corrections"] = "" if corrections == NONE else load(Path(corrections))
    if profile is not None and (missing := _missing(chosen, calling)):
        raise SatirError(f"The profile {profile} is not set up. {' '.join(missing)}")
    return chosen


def _missing(chosen: dict[str, object], calling: bool) -> list[str]:
    """All at once, since each can take a while to put right. A linker speaks for itself when it is opened."""
    missing = []
    if calling and chosen.get("llm") and (setup := missing_setup()):
        missing.append(f"{setup} Or go without: --llm none.")
    if (file := chosen.get("terminology")) and not Path(str(file)).is_file():
        embed = " and then `satir terminology embed`" if chosen.get("linker") else ""
        missing.append(
            f"There is no {file}: run `satir terminology import RELEASE`{embed}. Or go without: "
            f"--terminology default{' --no-linker' if embed else ''}."
        )
    return missing
