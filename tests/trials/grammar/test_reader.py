import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from satir.logic.atoms import Has, Within
from satir.logic.formulas import literals
from satir.resources import table
from satir.trials.grammar import GrammarReader
from satir.trials.grammar.doubt import can_settle
from satir.trials.reading import Aim, Role, Side
from satir.trials.trial import AgeLimit, Trial


@pytest.fixture(scope="module")
def read(terminology):
    reader = GrammarReader(terminology)
    return lambda criteria="", **fields: reader.read(Trial(id="T", criteria=criteria, **fields))


def texts(cohort):
    return [requirement.text for requirement in cohort.requirements]


def test_no_criteria_give_one_empty_cohort(read):
    (cohort,) = read().cohorts
    assert (cohort.name, cohort.requirements, cohort.role) == ("", (), Role.PATIENTS)


def test_shared_lines_bind_every_cohort(read):
    first, second = read("- Adult\n- Cohort A: asthma\n- Cohort B: gout").cohorts
    assert (first.name, texts(first)) == ("Cohort A", ["Adult", "asthma"])
    assert (second.name, texts(second)) == ("Cohort B", ["Adult", "gout"])


def test_a_line_for_the_only_named_cohort_rules_no_one_out(read):
    (cohort,) = read("- Asthma\n- Part B only: BMI < 30").cohorts
    assert [can_settle(requirement.formula, False) for requirement in cohort.requirements] == [True, False]


@pytest.mark.parametrize(
    "shape", ["Inclusion Criteria: {}\n\n- Asthma", "Inclusion Criteria:\n\n{}:\n\n- Asthma"]
)
def test_the_only_label_is_kept_as_a_requirement(read, shape):
    (cohort,) = read(shape.format("Competent adult English speaking subjects")).cohorts
    assert texts(cohort) == ["Competent adult English speaking subjects", "Asthma"]


def test_controls_in_an_unlabelled_list_get_their_own_cohort(read):
    cohorts = read("- Patients with asthma\n- Healthy volunteers aged 18-30", conditions=("Asthma",)).cohorts
    assert [(cohort.role, texts(cohort)) for cohort in cohorts] == [
        (Role.PATIENTS, ["Patients with asthma"]),
        (Role.CONTROLS, ["Healthy volunteers aged 18-30"]),
    ]


@pytest.mark.parametrize(
    ("criteria", "role"),
    [
        ("- Healthy adults", Role.CONTROLS),
        ("- Healthy men aged 18 to 45", Role.CONTROLS),
        ("- Asthma\n- Otherwise healthy", Role.PATIENTS),
    ],
)
def test_a_trial_for_healthy_volunteers_alone_has_no_cohort_of_patients(read, criteria, role):
    assert [cohort.role for cohort in read(criteria, conditions=("Asthma",)).cohorts] == [role]


def test_only_the_disease_under_study_must_be_stated(read):
    (cohort,) = read("- Diagnosis of asthma\n- History of gout", conditions=("Asthma",)).cohorts
    assert [requirement.stated for requirement in cohort.requirements] == [True, False]


@pytest.mark.parametrize(("minimum", "low"), [(None, 19), (AgeLimit(amount=18), 18)])
def test_the_registry_settles_a_strict_age_bound(read, minimum, low):
    (cohort,) = read("- Age > 18 years", minimum_age=minimum).cohorts
    assert cohort.requirements[0].formula.interval.low == low


@pytest.mark.parametrize(
    ("fields", "aim"),
    [
        ({"purpose": "TREATMENT"}, Aim.TREATS),
        ({"purpose": "PREVENTION"}, Aim.PREVENTS),
        ({"study_type": "OBSERVATIONAL"}, Aim.STUDIES),
        ({"title": "Preventing attacks"}, Aim.PREVENTS),
        ({"purpose": "PREVENTION", "criteria": "- Diagnosis of asthma"}, Aim.TREATS),
    ],
)
def test_aim(read, terminology, fields, aim):
    targets = read(conditions=("Asthma",), **fields).targets
    assert [target.aim for target in targets if target.concept == terminology.named("asthma")] == [aim]


def test_a_listed_condition_outweighs_a_keyword(read, terminology):
    targets = read(conditions=("Diabetes Mellitus, Type 2",), keywords=("gout",)).targets
    weights = {target.concept: target.weight for target in targets}
    assert (
        weights[terminology.named("type 2 diabetes mellitus")] == 1 > weights[terminology.named("gout")] > 0
    )


def test_one_criterion_by_itself(terminology):
    text = "Asthma. Cirrhosis."
    requirement = GrammarReader(terminology).read_criterion(text, Side.EXCLUSION, Trial(id="T"))
    barred = {atom.concept for atom, helps in literals(requirement.formula) if not helps}
    assert (requirement.text, barred) == (text, {terminology.named("asthma"), terminology.named("cirrhosis")})


def test_the_tables_name_known_concepts(terminology):
    names = [row["concept"] for row in table("pipelines/cues/criteria-classes.tsv")]
    for row in table("pipelines/cues/criteria-therapies.tsv"):
        names += [row["disease"], *row["therapies"].split("; ")]
    assert [name for name in names if not terminology.lookup(name)] == []


@pytest.mark.parametrize(
    "criteria",
    [
        "(" * 500 + "asthma",
        "asthma with " * 300,
        "no gout except " * 100,
        "asthma or " * 2000 + "gout",
        "\n".join(f"{'  ' * depth}- one of the following: asthma" for depth in range(130)),
        "- any of the following:\n" * 300,
    ],
    ids=["brackets", "links", "exceptions", "list", "levels", "lead-ins"],
)
def test_extreme_shapes_are_read(read, criteria):
    assert read(criteria).cohorts[0].requirements


PIECES = st.sampled_from(
    [
        "asthma",
        "warfarin",
        "BMI > 30",
        "no",
        "or",
        "and",
        ",",
        ";",
        ":",
        "(",
        ")",
        ".",
        "except",
        "if",
        "with",
        "including",
        "must",
        "is allowed",
        "history of",
        "severe",
        "within 6 months",
        "at least 4 weeks since",
        "at least two of the following",
        "women",
        "\n- ",
        "\n    - ",
    ]
)


@given(
    before=st.lists(PIECES, max_size=12),
    after=st.lists(PIECES, max_size=12),
    side=st.sampled_from(["In", "Ex"]),
)
@settings(max_examples=150)
def test_no_arrangement_of_cues_loses_text(read, before, after, side):
    reading = read(f"{side}clusion Criteria:\n- " + " ".join([*before, "zorblat", *after]))
    assert any("zorblat" in text for cohort in reading.cohorts for text in texts(cohort))


@pytest.mark.parametrize(
    "name", ["asthma", "use of warfarin", "history of stroke within 6 months", "BMI > 30"]
)
@pytest.mark.parametrize(
    "shape", ["zorblat {}", "{} zorblat", "{} (zorblat)", "{} unless zorblat", "{} if zorblat"]
)
def test_an_unknown_word_keeps_an_exclusion_from_being_proved(read, name, shape):
    (plain,) = read(f"Exclusion Criteria:\n- {name}").cohorts[0].requirements
    (narrowed,) = read(f"Exclusion Criteria:\n- {shape.format(name)}").cohorts[0].requirements
    assert can_settle(plain.formula, False)
    assert not can_settle(narrowed.formula, False)
    assert any(isinstance(atom, Has | Within) for atom, _ in literals(narrowed.formula))


def test_a_disease_in_unread_words_may_be_another_way_in(read):
    criteria = (
        "- Patients with hemochromatosis, aged over 30\n- Patients at low risk of myelodysplastic syndrome"
    )
    (cohort,) = read(criteria, conditions=("Hemochromatosis", "Myelodysplastic syndrome")).cohorts
    assert not can_settle(cohort.requirements[0].formula, False)


@pytest.mark.parametrize(
    ("criteria", "can_fail"),
    [
        (
            "Inclusion Criteria:\n- Pregnancy or breast-feeding.\n- BMI > 40\nExclusion Criteria:\n- Age over 50",
            False,
        ),
        ("Inclusion Criteria:\n- Pregnant or breastfeeding women\n- BMI > 40", True),
        ("No contraindications to the test. These include:\n\nFever;\n\nPregnancy;\n\nDiabetes.", False),
        (
            "No contraindications to the test. These include:\n\nFever;\n\nPregnancy.\n\nECOG 0-1",
            True,
        ),
        ("No contraindications. These include diabetes.", False),
        ("Patients with asthma:\n\nBMI > 30\n\nPatients with normal lungs:\n\nBMI < 25", False),
        ("Patients with asthma:\n\nBMI > 30", True),
        ("Age at least 30 weeks", False),
        ("Age at least 6 weeks", True),
        ("Exclusion Criteria:\n- Neurological abnormalities", False),
        ("Exclusion Criteria:\n- History of psychiatric disorder", False),
        ("Exclusion Criteria:\n- History of schizophrenia", True),
    ],
)
def test_a_doubtful_side_or_a_whole_organ_rules_no_one_out(read, criteria, can_fail):
    (cohort,) = read(criteria).cohorts
    assert any(can_settle(each.formula, False) for each in cohort.requirements) == can_fail


def test_an_item_broken_in_mid_phrase_is_mended(read):
    (cohort,) = read(
        "Inclusion Criteria:\n\n  -  Asthma in each of\n\nthe last two years\n\n  -  BMI > 30"
    ).cohorts
    assert [each.text for each in cohort.requirements] == ["Asthma in each of the last two years", "BMI > 30"]
