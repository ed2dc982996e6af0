import pytest

from satir.language import PhraseTable, Scanner

TABLE = PhraseTable([("no", 1), ("no evidence of", 2), ("s/p", 3), ("ruled out", 4), ("heart", 5), ("no", 6)])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("No evidence of it, no", [2, 1]),
        ("S/P repair", [3]),
        ("ruled-out", [4]),
        ("heart failure", []),
        ("heart", [5]),
    ],
)
def test_finds_the_longest_phrases_on_lexeme_boundaries(terminology, text, expected):
    assert [phrase.value for phrase in TABLE.find(Scanner(terminology).scan(text))] == expected


def test_lists_every_phrase_at_a_place(terminology):
    found = TABLE.all_at(Scanner(terminology).scan("no evidence of"), 0)
    assert [(phrase.stop, phrase.value) for phrase in found] == [(3, 2), (1, 1), (1, 6)]
