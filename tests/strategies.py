"""Generated formulas and evidence over a few variables, so that they often meet."""

from hypothesis import strategies as st

from satir.logic.atoms import Has, Measure, Opaque, Relation, Waived, Within
from satir.logic.formulas import AtLeast, Not
from satir.logic.intervals import EVER, Interval

FINDINGS = [
    Has(Relation.FINDING, "A"),
    Has(Relation.FINDING, "A", EVER),
    Has(Relation.TAKEN, "B'); --", EVER),
]
MEASURES = [Measure("x"), Measure("y")]
ENDS = [-2.5, 0.0, 0.00001, 0.1 + 0.2, 3.0, 1e21]

_ends = st.sampled_from(ENDS)
intervals = st.builds(
    Interval, _ends | st.just(float("-inf")), _ends | st.just(float("inf")), st.booleans(), st.booleans()
)
atoms = st.one_of(
    st.sampled_from(FINDINGS),
    st.builds(Within, st.sampled_from(MEASURES), intervals),
    st.sampled_from([Opaque("a |) \\ \x00"), Waived("consent")]),
)
formulas = st.recursive(
    atoms,
    lambda inner: (
        st.builds(Not, inner)
        | st.lists(inner, min_size=1, max_size=4).flatmap(
            lambda parts: st.builds(AtLeast, st.integers(1, len(parts)), st.just(tuple(parts)))
        )
    ),
    max_leaves=8,
)
_known = dict.fromkeys(FINDINGS, st.booleans()) | dict.fromkeys(
    MEASURES, intervals.filter(lambda i: not i.empty)
)
proofs = st.fixed_dictionaries({}, optional=_known)
