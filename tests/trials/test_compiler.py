import pytest

from satir.logic.atoms import AGE, Has, Measure, Opaque, Relation, Waived, Within
from satir.logic.formulas import all_of, negate
from satir.logic.intervals import EVER, Interval
from satir.logic.solver import Outcome, solver
from satir.trials.compiler import CONTRADICTED, compile_reading, tally
from satir.trials.reading import Cohort, Reading, Requirement, Side
from satir.trials.trial import AgeLimit, Trial


@pytest.fixture
def compiled(terminology):
    def compile_cohorts(*cohorts, **fields):
        reading = Reading(
            tuple(
                Cohort("", tuple(Requirement(repr(formula), Side.INCLUSION, formula) for formula in cohort))
                for cohort in cohorts
            ),
            (),
        )
        programs = compile_reading(Trial(id="T", **fields), reading, terminology)
        assert all(solver().check(program.smt) is Outcome.SAT for program in programs)
        return programs

    return compile_cohorts


def contradicted(program):
    return [each.remark == CONTRADICTED for each in program.cohort.requirements]


def test_the_whole_core_turns_opaque_and_nothing_else(compiled):
    a, b = Has(Relation.FINDING, "a"), Has(Relation.FINDING, "b")
    [program] = compiled([a, b, negate(a)])
    assert contradicted(program) == [True, False, True]
    assert tally([program])["contradictory"] == 2


def test_a_contradiction_through_the_terminology(compiled, terminology):
    melanoma, cancer = terminology.named("melanoma"), terminology.named("cancer")
    wanted = Has(Relation.DIAGNOSIS, melanoma)
    assert all(contradicted(compiled([wanted, negate(Has(Relation.FINDING, cancer, EVER))])[0]))
    other = Has(Relation.FINDING, cancer, EVER, besides=(melanoma,))
    assert not any(contradicted(compiled([wanted, negate(other)])[0]))


def test_the_registry_outweighs_the_text(compiled):
    [program] = compiled([Within(Measure(AGE), Interval(high=12))], minimum_age=AgeLimit(amount=18))
    assert contradicted(program) == [False, True]


def test_age_limits_that_cross_rule_out_no_one(compiled):
    [program] = compiled([Opaque("x")], minimum_age=AgeLimit(amount=65), maximum_age=AgeLimit(amount=18))
    assert contradicted(program) == [True, True, False]


def test_the_registry_fields_bind_every_cohort_in_completed_units(compiled):
    for program in compiled(
        [Opaque("a")], [Opaque("b")], maximum_age=AgeLimit(amount=5, unit="month"), sex="MALE"
    ):
        age, sex, _ = program.cohort.requirements
        assert age.formula.interval == Interval(high=0.5, high_open=True)
        assert sex.text == "Sex: male"


def test_missing_criteria_are_one_opaque_requirement(compiled):
    [program] = compiled([])
    assert [type(each.formula) for each in program.cohort.requirements] == [Opaque]
    assert tally([program])["without_criteria"] == 1


def test_a_shared_requirement_is_counted_once(compiled):
    a = Has(Relation.FINDING, "a")
    counts = tally(compiled([a, all_of(a, Opaque("x"))], [a, Opaque("y"), Waived("consent")]))
    assert [counts[kind] for kind in ("formal", "partly_opaque", "opaque", "waived")] == [1, 1, 1, 1]


@pytest.mark.parametrize(
    ("criteria", "kind"), [("Born at 30 to 35 weeks of gestation", Opaque), ("Weaned", Within)]
)
def test_a_minimum_age_that_may_be_gestational_is_left_open(compiled, criteria, kind):
    [program] = compiled([Opaque("x")], minimum_age=AgeLimit(amount=30, unit="week"), criteria=criteria)
    assert isinstance(program.cohort.requirements[0].formula, kind)
