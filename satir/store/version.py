"""Which SatIR compiled a trial: a digest of the code and tables that read one, so that no one has to remember to
raise a version."""

import hashlib
from functools import cache
from pathlib import Path

from satir.resources import resource

_CODE = ("logic", "terminology", "language", "llm", "trials", "corrections", "search", "store/rows.py")
_MODEL_CODE = ("llm", "trials/model")
_TABLES = ("pipelines/cues", "snomed/curated", "snomed/built/CREDITS.md")


@cache
def compiler_digest(model: bool) -> str:
    package = Path(__file__).parents[1]
    roots = [package / name for name in _CODE] + [resource(name) for name in _TABLES]
    unused = () if model else tuple(str(package / name) for name in _MODEL_CODE)
    summed = hashlib.sha256()
    for root in roots:
        for file in sorted(map(str, root.rglob("*") if root.is_dir() else [root])):
            if file.endswith((".py", ".tsv", ".md")) and not file.startswith(unused):
                summed.update(Path(file).read_bytes().replace(b"\r\n", b"\n"))
    return summed.hexdigest()[:24]
