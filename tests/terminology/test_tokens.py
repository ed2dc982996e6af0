import pytest
from hypothesis import given
from hypothesis import strategies as st

from satir.terminology.keys import key
from satir.terminology.tokens import fold, tokenize, words


@pytest.mark.parametrize(
    ("text", "norms"),
    [
        ("Crohn’s disease", "crohn disease"),
        ("67M, 1.5mg/dL.", "67 m , 1.5 mg / dl ."),
        ("1,500 x 10⁹/L", "1500 x 10 ⁹ / l"),
        ("ECOG 0,1,2", "ecog 0 , 1 , 2"),
        ("p < .05", "p < .05"),
        ("metastases diagnoses doses therapies", "metastasis diagnosis dose therapy"),
        ("haemorrhages oedema tumours hospitalised", "hemorrhage edema tumor hospitalized"),
        ("Sjögren Ménière", "sjogren meniere"),
        ("NSAIDs MIs AIDS diabetes has unless previous", "nsaid mi aids diabetes has unless previous"),
        ("headaches rashes viruses women", "headache rash virus woman"),
        ("18–65", "18 - 65"),
    ],
)
def test_norms(text, norms):
    assert [fold(word) for word in words(text)] == norms.split()


@given(st.text() | st.text("aAsS'’-.,1 é\n⁹"))
def test_tokens_cover_the_text_in_place(text):
    tokens, starts, ends = tokenize(text)
    assert tokens == [text[start:end] for start, end in zip(starts, ends, strict=True)]
    assert "".join(tokens) == "".join(text.split())
    assert words(text) == tokens


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("type II diabetes", "Type-2 diabetes"),
        ("type I diabetes", "type1 diabetes"),
        ("nonsmall cell", "non-small-cell"),
        ("pre-eclampsia", "preeclampsia"),
        ("HER-2", "her2"),
        ("cancer of the lung", "cancer of lung"),
        ("β-blockers", "beta blocker"),
    ],
)
def test_variants_share_a_key(first, second):
    assert key(first) == key(second)
