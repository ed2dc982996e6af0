import gzip
import io
import zipfile

import pytest

from satir.errors import SatirError
from satir.files import limits
from satir.files.archives import read_bytes, read_path, sift


def texts(document):
    yield document.stem, document.text()


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def test_a_zip_is_walked_past_hidden_files_and_into_gzips():
    data = zipped({"a/one.txt": "1", "__MACOSX/._one.txt": b"\0", "two.txt.gz": gzip.compress(b"2")})
    assert list(read_bytes(data, "all.zip", texts)) == [("one", "1"), ("two", "2")]


def test_a_bad_member_is_one_bad_record():
    bad, good = read_bytes(zipped({"scan.pdf": b"%PDF-1.7", "one.txt": "1"}), "all.zip", texts)
    assert str(bad).startswith("all.zip/scan.pdf: the PDF is damaged")
    assert good == ("one", "1")


@pytest.mark.parametrize(
    "whole", [gzip.compress(b"some text" * 50), zipped({"a.txt": "some text"})], ids=["gzip", "zip"]
)
def test_a_cut_archive_is_named(whole):
    with pytest.raises(SatirError, match="cut: the archive is damaged or cut short"):
        list(read_bytes(whole[:-15], "cut", texts))


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped({"a.txt": content})])
def test_expansion_is_limited(pack, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_FLOOR_BYTES", 1000)
    with pytest.raises(SatirError, match="expands more than"):
        list(read_bytes(pack(b" " * 4_000_000), "bomb", texts))


def test_nesting_of_archives_is_limited():
    data = b"text"
    for _ in range(limits.ARCHIVE_DEPTH + 1):
        data = gzip.compress(data)
    with pytest.raises(SatirError, match="archives are nested"):
        list(read_bytes(data, "deep.gz", texts))


def test_other_office_documents_are_refused():
    with pytest.raises(SatirError, match="office document"):
        list(read_bytes(zipped({"[Content_Types].xml": "<Types/>"}), "talk.pptx", texts))


def test_a_folder_is_read_in_order_and_a_loop_is_reported(tmp_path):
    (tmp_path / "b").mkdir()
    (tmp_path / "b" / "two.txt").write_text("2")
    (tmp_path / "b" / "up").symlink_to(tmp_path)
    (tmp_path / "a.txt").write_text("1")
    (tmp_path / ".DS_Store").write_bytes(b"\0")
    one, two, loop = read_path(tmp_path, texts)
    assert (one, two) == (("a", "1"), ("two", "2"))
    assert "links back" in str(loop)


def test_errors_before_the_first_good_record_are_still_reported():
    reported, early, late = [], SatirError("early"), SatirError("late")
    assert list(sift(iter([early, 1, late, 2]), reported.append, "f", "trials")) == [1, 2]
    assert reported == [early, late]


def test_a_file_of_nothing_but_errors_gives_one_message():
    reported = []
    with pytest.raises(SatirError, match=r"first\. None of the 2 records in f"):
        list(sift(iter([SatirError("first."), SatirError("second.")]), reported.append, "f", "trials"))
    assert reported == []
