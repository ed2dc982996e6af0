"""One criterion read by itself: what the criterion passes return, and the cohort passes revise."""

from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from satir.logic.atoms import FEMALE, MALE, Atom, Has
from satir.logic.formulas import Formula, literals
from satir.trials.grammar.layout.items import Item
from satir.trials.grammar.parse.terms import Terms
from satir.trials.grammar.wording import Sign, Wording
from satir.trials.reading import Requirement, Side


class Criterion(Struct, frozen=True, dict=True):
    """A requirement, with what the cohort passes need to know of its wording and place."""

    requirement: Requirement
    item: Item
    wording: Wording
    terms: Terms = ()
    permitted: tuple[Has, ...] = ()  # What it says is allowed.

    def shows(self, sign: Sign) -> bool:
        return sign in self.wording.signs

    @cached_property
    def atoms(self) -> list[tuple[Atom, bool]]:
        """Each atom, and whether its being true helps the patient."""
        return list(literals(self.requirement.formula))

    @cached_property
    def demanded(self) -> list[Has]:
        """The atoms that an inclusion asks for, sex aside."""
        atoms = (atom for atom, helps in self.atoms if helps and self.requirement.side is Side.INCLUSION)
        return [atom for atom in atoms if isinstance(atom, Has) and atom.concept not in (FEMALE, MALE)]


def with_formula(criterion: Criterion, formula: Formula, remark: str) -> Criterion:
    if formula == criterion.requirement.formula:
        return criterion
    return replace(
        criterion,
        requirement=replace(
            criterion.requirement, formula=formula, remark=remark or criterion.requirement.remark
        ),
    )
