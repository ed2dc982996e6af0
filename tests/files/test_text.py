import pytest
from hypothesis import given
from hypothesis import strategies as st

from satir.errors import SatirError
from satir.files.text import decode

WESTERN = ["é", "Sjögren", "T 38°C", "creatinine 88 µmol/L", "a – b “c” ±", "5\u00a0mg", "+AGE-", ""]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", WESTERN)
def test_short_text_in_each_encoding(text, encoding):
    assert decode(text.encode(encoding), "note.txt") == text


@given(
    st.text(st.sampled_from("ab 1\r\n≥≤°µé⁹×–漢😀\x1b"), max_size=40), st.sampled_from(["utf-8", "utf-16"])
)
def test_unicode_is_never_taken_for_windows_1252(text, encoding):
    assert decode(text.encode(encoding), "note.txt") == text


def test_big_endian_utf16():
    assert decode("\ufeffHb ≥ 9".encode("utf-16-be"), "note.txt") == "Hb ≥ 9"


@pytest.mark.parametrize("data", [b"\x81\x8d\x90", "No fever".encode("utf-16-le"), b"\x89PNG\r\n\x1a\n\0\0"])
def test_what_is_not_text_is_refused(data):
    with pytest.raises(SatirError, match=r"note\.txt: .*UTF-8"):
        decode(data, "note.txt")
