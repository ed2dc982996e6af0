"""Reading RF2: which rows count, and what bad files are told."""

import pytest

from satir.errors import SatirError
from satir.terminology import Link
from satir.terminology.rf2 import import_release
from satir.terminology.rf2.files import open_files
from satir.terminology.rf2.release import read_release
from tests.terminology.invented import CONCEPTS, GB, STATED, Release, edition, unpacked, zipped


def read(*packages):
    with open_files(packages, lambda *_: None) as files:
        return read_release(files, "release")


def extension():
    base = edition()
    added = Release(
        "700; Local zorblax growth (disorder); Local zorblax growth; is_a 102", "20250301", 50_000
    )
    added.describe("104", "Fièvre de quux", component=base.ids["Fièvre de quux"], active=0)
    added.relate("104", "is_a", "100", component=base.ids["104", "100"], active=0)
    added.relate("104", "is_a", "101")
    added.retire("103", "700")
    return added


@pytest.mark.parametrize("release_type", ["Snapshot", "Full"])
@pytest.mark.parametrize("newline", ["\r\n", "\n"])
def test_a_zip_and_a_folder_read_alike(tmp_path, release_type, newline):
    folder = unpacked(edition().files(release_type, newline), tmp_path / "folder")
    assert read(folder) == read(zipped(edition().files(), tmp_path / "release.zip"))
    assert read(folder).concepts["SCT:104"].label == 'Quux "wobble"'


def test_an_extension_changes_its_edition_in_either_order(tmp_path):
    first, second = (
        zipped(edition().files(), tmp_path / "a.zip"),
        zipped(extension().files(), tmp_path / "b.zip"),
    )
    release = read(first, second)
    assert release == read(second, first) == read(tmp_path)
    assert release.date == "20250301"
    assert release.concepts["SCT:104"].synonyms == ["Inner lump"]
    assert release.links[Link.IS_A]["SCT:104"] == ["SCT:101"]
    assert "SCT:103" not in release.concepts
    assert release.replacements["SCT:103"] == "SCT:700"


def test_an_extension_alone_asks_for_its_edition(tmp_path):
    with pytest.raises(SatirError, match="name the International edition"):
        read(zipped(extension().files(), tmp_path / "b.zip"))


def test_the_newest_row_counts_wherever_it_stands(tmp_path):
    release = edition()
    release.add(CONCEPTS, "0", component="102", active=0, date="20020131")
    release.add(CONCEPTS, "0", component="104", active=0, date="")
    concepts = read(zipped(release.files("Full"), tmp_path / "a.zip")).concepts
    assert "SCT:102" in concepts
    assert "SCT:104" not in concepts


def test_only_inferred_english_snapshot_rows_count(tmp_path):
    release = edition()
    release.relate("104", "is_a", "101", STATED)
    release.describe("104", "Quuxwackeln", language="de")
    other = edition()
    other.relate("104", "is_a", "105")
    (name,) = (name for name in other.files() if "Relationship" in name)
    names = ["StatedRelationship_Snapshot", "RelationshipConcreteValues_Snapshot", "Relationship_Delta"]
    decoys = {name.replace("Relationship_Snapshot", decoy): other.files()[name] for decoy in names}
    decoys["__MACOSX/._sct2_Concept_Snapshot_XX_1.txt"] = b"\0"
    found = read(zipped(release.files() | other.files("Full") | decoys, tmp_path / "a.zip"))
    assert found == read(zipped(edition().files(), tmp_path / "b.zip"))


def test_the_label_is_the_american_preferred_term(tmp_path):
    release = edition()
    release.describe("102", "Zorblax tumour", preferred_in=GB)
    concept = read(zipped(release.files(), tmp_path / "a.zip")).concepts["SCT:102"]
    assert concept.label == "Zorblax growth"
    assert "Zorblax tumour" in concept.preferred


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"\tterm\t", b"\twords\t", "line 1: there is no column `term`"),
        (b"Ailment at large (disorder)\t0", b"Ailment", "line 2: 8 columns, where the header has 9"),
        (b"Ailment at large (", b"\xe8 (", "line 2: not UTF-8"),
        (b"20250101", b"2025-01-01", "line 2: `effectiveTime` is '2025-01-01'"),
        (b"20250101\t1", b"20250101\tyes", "line 2: `active` is 'yes'"),
    ],
)
def test_a_bad_row_is_named_and_the_old_file_stays(tmp_path, old, new, message):
    files = edition().files()
    (name,) = (name for name in files if "Description" in name)
    files[name] = files[name].replace(old, new, 1)
    output = zipped({"manifest.json": b"{}"}, tmp_path / "old.terminology")
    before = output.read_bytes()
    with pytest.raises(SatirError, match=f"a.zip/{name}, {message}"):
        import_release([zipped(files, tmp_path / "a.zip")], output)
    assert output.read_bytes() == before


def test_what_is_no_release_is_refused(tmp_path):
    whole = zipped(edition().files(), tmp_path / "whole.zip")
    (tmp_path / "cut.zip").write_bytes(whole.read_bytes()[:500])
    zipped(edition().files("Delta"), tmp_path / "delta.zip")
    zipped(
        {name: rows for name, rows in edition().files().items() if "Rel" not in name}, tmp_path / "part.zip"
    )
    for name, message in {
        "gone": "no such file",
        "cut.zip": "not a zip, or a damaged one",
        "delta.zip": "no RF2 Snapshot or Full files",
        "part.zip": "the release has no sct2_Relationship_Snapshot",
    }.items():
        with pytest.raises(SatirError, match=f"{name}: {message}"):
            read(tmp_path / name)


def test_the_output_never_replaces_another_kind_of_file(tmp_path):
    release = zipped(edition().files(), tmp_path / "a.zip")
    with pytest.raises(SatirError, match="not a terminology file"):
        import_release([release], release)
    with pytest.raises(SatirError, match="there is no folder"):
        import_release([release], tmp_path / "gone" / "a.terminology")
