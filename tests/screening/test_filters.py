import pytest

from satir import SatirError


@pytest.mark.parametrize(
    ("filters", "kept"),
    [
        ({}, "123456"),
        ({"status": "recruiting"}, "12456"),
        ({"status": "Not yet recruiting"}, "3"),
        ({"phase": 2}, "156"),
        ({"phase": "II,3"}, "123456"),
        ({"study_type": "observational"}, "5"),
        ({"country": "USA"}, "456"),
        ({"country": "france"}, "2356"),
        ({"near": "Lyon"}, "123456"),
        ({"near": "Lyon", "within_km": 50}, "256"),
        ({"near": "Lyon", "within_km": 150}, "1256"),
        ({"near": "Lyon", "within_km": 50, "status": "not-yet-recruiting"}, "3"),
        ({"near": "geneve", "within_km": 5}, "156"),
        ({"near": "Portland, ME", "within_km": 5}, "456"),
        ({"near": (45.5, -122.7), "within_km": 5}, "456"),
    ],
)
def test_what_is_kept(match, filters, kept):
    assert {each.trial[1] for each in match(**filters).matches} - set("78") == set(kept)


def test_filters_come_before_the_candidates(match):
    assert [each.trial for each in match(status="not-yet-recruiting", top=1, candidates=1).matches] == ["T3"]


def test_a_closed_site_nearby_does_not_hide_an_open_one(check):
    found = check("T1", near="Lyon")
    assert (found.site.city, found.open_sites, found.contact.name) == ("Genève", 1, "Study desk")
    assert found.site.distance_km == pytest.approx(112, abs=2)


@pytest.mark.parametrize(
    ("trial", "filters", "said"),
    [
        ("T5", {"phase": 2}, "a phase"),
        ("T5", {"country": "France"}, "any site"),
        ("T6", {"near": "Lyon", "within_km": 9}, "coordinates"),
    ],
)
def test_a_missing_field_is_said(check, trial, filters, said):
    assert said in " ".join(check(trial, **filters).unfiltered)
    assert not check(trial).unfiltered


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        ({"near": "Portland"}, "could be 2 places.*Maine.*Oregon"),
        ({"near": "Lyons"}, "Did you mean Lyon"),
        ({"near": "Lyon, Spain"}, "Lyon, France"),
        ({"near": "122.7,45.5"}, "latitude comes first"),
        ({"within_km": 5}, "needs a place"),
        ({"status": "open"}, "not a status"),
    ],
)
def test_bad_filters(match, filters, message):
    with pytest.raises(SatirError, match=message):
        match(**filters)
