"""The writer, the reader and overlays, on an invented terminology."""

import json
import zipfile

import pytest

from satir.errors import SatirError
from satir.terminology import Entry, Kind, Link, Overlay, Terminology, Trait, open_terminology
from satir.terminology.base import Base
from satir.terminology.writer import Writer

EDGES = [
    ("pox", "ill"),
    ("blue pox", "pox"),
    ("deep blue pox", "blue pox"),
    ("red pox", "pox"),
    ("itch", "ill"),
]


def write(path, edges=EDGES):
    writer = Writer("invented")
    for name in {name for edge in edges for name in edge}:
        writer.concept(f"X:{name}", name, Kind.CONDITION)
        writer.term(f"X:{name}", name)
    for child, parent in edges:
        writer.link(f"X:{child}", Link.IS_A, f"X:{parent}")
    writer.concept("X:mite", "pox mite", Kind.ORGANISM)
    writer.term("X:mite", "pox", rank=1)
    writer.term("X:blue pox", "BP")
    writer.link("X:pox", Link.CAUSED_BY, "X:mite")
    writer.link("X:pox", Link.BROADER, "X:itch")
    writer.link("X:pox", Link.IS_A, "X:retired")
    writer.finding("X:pox", "X:itch", 0.55)
    writer.code("ICD-10-CM", "Z99.9", "X:red pox")
    writer.write(path)
    return path


@pytest.fixture
def invented(tmp_path):
    return Terminology(Base(write(tmp_path / "invented")))


def test_what_is_written_is_read(invented):
    assert invented.name == "invented"
    assert invented.lookup("Poxes") == ("X:pox", "X:mite")
    assert (invented.label("X:mite"), invented.kind("X:mite")) == ("pox mite", Kind.ORGANISM)
    assert invented.ancestors("X:blue pox") == {"X:blue pox", "X:pox", "X:ill"}
    assert set(invented.children("X:pox")) == {"X:blue pox", "X:red pox"}
    assert invented.broader("X:red pox") == {"X:red pox": 0, "X:pox": 1, "X:ill": 2, "X:itch": 2}
    assert (invented.causes("X:pox"), invented.effects("X:mite")) == (("X:mite",), ("X:pox",))
    assert invented.diseases_with("X:itch") == {"X:pox": 0.55}
    assert invented.by_code("icd10cm", "z999") == "X:red pox"
    assert invented.by_code("icd10cm", "z99") is None
    assert ("BP", "X:blue pox") in set(invented.terms())


def test_the_same_content_gives_the_same_bytes(tmp_path):
    assert write(tmp_path / "a").read_bytes() == write(tmp_path / "b", EDGES[::-1]).read_bytes()


def test_an_unknown_id_stands_alone(invented):
    assert "X:gone" not in invented
    assert (invented.label("X:gone"), invented.kind("X:gone")) == ("X:gone", Kind.FINDING)
    assert (invented.ancestors("X:gone"), invented.diseases_with("X:gone")) == ({"X:gone"}, {})


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("deep blue-pox", [(0, 4), (1, 4), (3, 4)]),
        ("blue\n - pox", [(2, 3)]),
        ("BPs, bp, Bp", [(0, 1)]),
        ("poxy", []),
        ("", []),
    ],
)
def test_find_gives_every_match(invented, text, spans):
    assert [(match.first, match.last) for match in invented.find(text)] == spans


def test_an_overlay_changes_only_the_new_terminology(invented):
    changed = invented.with_overlay(
        Overlay(
            entries=(Entry("green pox", Kind.CONDITION, ("GP",)), Entry("red pox", Kind.CONDITION, ("BP",))),
            blocked=("itch",),
            links=(("green pox", Link.IS_A, "pox"), ("no such thing", Link.IS_A, "pox")),
        )
    )
    assert "X:ill" in changed.ancestors(changed.lookup("GP")[0])
    assert (changed.lookup("BP"), invented.lookup("BP")) == (("X:red pox",), ("X:blue pox",))
    assert changed.lookup("itch") == ()
    assert changed.unresolved == ("no such thing",)
    assert changed.fingerprint != invented.fingerprint


def test_a_concept_whose_label_becomes_an_alias_merges(invented):
    changed = invented.with_overlay(Overlay(entries=(Entry("blue pox", Kind.CONDITION, ("red pox",)),)))
    assert changed.lookup("red pox") == (changed.by_code("ICD10CM", "Z99.9"),) == ("X:blue pox",)


def test_a_denial_passes_down_until_it_is_restated(invented):
    denied = invented.with_overlay(Overlay(not_is_a=(("blue pox", "pox"),)))
    assert denied.ancestors("X:deep blue pox") == {"X:deep blue pox", "X:blue pox", "X:ill"}
    assert (denied.parents("X:blue pox"), denied.children("X:pox")) == (("X:ill",), ("X:red pox",))
    assert "X:pox" in denied.broader("X:blue pox")
    restated = denied.with_overlay(Overlay(links=(("deep blue pox", Link.IS_A, "red pox"),)))
    assert "X:pox" in restated.ancestors("X:deep blue pox") - restated.ancestors("X:blue pox")


def test_a_cycle_in_an_overlay_ends(invented):
    looped = invented.with_overlay(
        Overlay(links=(("pox", Link.IS_A, "deep blue pox"),), not_is_a=(("blue pox", "ill"),))
    )
    assert looped.ancestors("X:pox") == {"X:pox", "X:blue pox", "X:deep blue pox"}


def test_statements_are_inherited(invented):
    changed = invented.with_overlay(
        Overlay(
            disjoint=(("blue pox", "red pox"),),
            definitions=(("blue pox", "itch", False),),
            traits=(
                ("pox", Trait.CHRONIC, True),
                ("blue pox", Trait.CHRONIC, False),
                ("pox", Trait.GENERIC, True),
            ),
        )
    )
    assert changed.disjoint("X:red pox", "X:deep blue pox")
    assert not changed.disjoint("X:pox", "X:deep blue pox")
    assert changed.excluded_by("X:deep blue pox") == {"X:red pox"}
    assert changed.definition("X:deep blue pox") == (("X:itch", False),)
    assert {c for c in changed if changed.has_trait(c, Trait.CHRONIC)} == {"X:pox", "X:red pox"}
    assert {c for c in changed if changed.has_trait(c, Trait.GENERIC)} == {"X:pox"}


def test_the_curated_tables_fit_any_file(tmp_path):
    other = open_terminology(write(tmp_path / "invented"))
    assert other.named("cancer") in other.ancestors(other.lookup("brain mets")[0])
    assert all(concept in other for concept in ("SATIR:age", "SATIR:female", "SATIR:male"))


def test_bad_files_are_named(tmp_path):
    (tmp_path / "text").write_text("not a zip")
    (tmp_path / "cut").write_bytes(write(tmp_path / "whole").read_bytes()[:2000])
    with zipfile.ZipFile(tmp_path / "newer", "w") as archive:
        archive.writestr("manifest.json", json.dumps({"format": "satir-terminology", "version": 99}))
    causes = {"text": "not a SatIR", "cut": "damaged", "newer": "format 99", "missing": "cannot read"}
    for name, cause in causes.items():
        with pytest.raises(SatirError, match=f"{name}: .*{cause}"):
            open_terminology(tmp_path / name)
