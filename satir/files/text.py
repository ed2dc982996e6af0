"""Bytes as text: UTF-8, UTF-16 with its byte-order mark, or Windows-1252."""

from satir.errors import SatirError


def decode(data: bytes, place: str) -> str:
    from charset_normalizer import from_bytes

    # Clinical text is short and full of signs, which the library's plausibility scores mistake for noise
    # ("T 38°C" comes back garbled). With no sample to score, the first encoding that fits is taken.
    match = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        preemptive_behaviour=False,
        steps=1,
        chunk_size=1,
        threshold=100,
    ).best()
    if match is None:
        raise SatirError(
            f"{place}: not text in UTF-8, UTF-16 or Windows-1252. Save it as plain text in UTF-8."
        )
    text = str(match)
    if "\0" in text:
        raise SatirError(
            f"{place}: holds NUL bytes, so it is not text, or is UTF-16 without a byte-order mark. "
            "Save it as plain text in UTF-8."
        )
    return text
