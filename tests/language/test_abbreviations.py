import pytest

from satir.language import defined_abbreviations


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("with non-small cell lung cancer (NSCLC)", {"NSCLC": "non-small cell lung cancer"}),
        ("any adverse events \\[AEs\\]", {"AE": "adverse events"}),
        ("mitral stenosis (MS); multiple sclerosis (MS)", {"MS": "mitral stenosis"}),
        ("heart failure (NYHA)", {}),
        ("invasive disease (II)", {}),
        ("pain (severe)", {}),
    ],
)
def test_defined_abbreviations(text, expected):
    assert defined_abbreviations(text) == expected
