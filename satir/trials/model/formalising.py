"""Asks the model for the formulas of a trial's requirements, several to a call, and keeps those that are verified."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from satir.llm import Model, Stage
from satir.llm.lists import Entries, ask_each
from satir.logic.atoms import Opaque
from satir.logic.formulas import Formula, all_of, at_least, literals, negate
from satir.terminology import Terminology
from satir.trials.grammar.opaque import can_settle, is_formal
from satir.trials.model.frames import leaf_formula
from satir.trials.model.replies import CountNode, Formalised, ListNode, Node, NotNode
from satir.trials.model.slots import FaultError, Slots, word_starts
from satir.trials.model.verification import Verified, satisfiable, verify
from satir.trials.reading import Requirement

MODEL = "model"
FORMALISE = Stage("formalise", Entries[Formalised])
AT_ONCE = 20

_ROUNDS = 2  # A formula that the verifier rejects is asked for once more.
_COVERED = 0.8  # The share of a requirement's words that its clauses must hold between them.


@dataclass(frozen=True, slots=True)
class Task:
    requirement: Requirement  # With the grammar's formula.
    slots: Slots
    notes: Mapping[str, object]  # From the earlier stages.


def formalise(
    model: Model, tasks: Sequence[Task], context: Mapping[str, object], terminology: Terminology
) -> list[list[Requirement] | None]:
    """For each task its clauses, or None if the grammar's reading is to stay."""
    found: list[list[Requirement] | None] = [None] * len(tasks)
    objections = dict.fromkeys(range(len(tasks)), "")
    for _ in range(_ROUNDS):
        read = _ask(model, tasks, objections, context)
        pairs = [(tasks[at].requirement, _whole(clauses)) for at, clauses in read.items()]
        objections = {}
        for (at, clauses), verified in zip(read.items(), verify(model, pairs, terminology), strict=True):
            if _is_better(_whole(clauses), tasks[at].requirement.formula, verified):
                found[at] = clauses
            elif verified.objection and not verified.grammar:
                objections[at] = verified.objection
    return found


def _ask(
    model: Model, tasks: Sequence[Task], objections: Mapping[int, str], context: Mapping[str, object]
) -> dict[int, list[Requirement]]:
    """Asks about the tasks that `objections` has, each with what was said against its last formula."""
    asked = [tasks[at] for at in objections]

    def faults(at: int, reply: Formalised) -> Iterator[str]:
        try:
            _clauses(reply, asked[at])
        except FaultError as fault:
            yield str(fault)

    things = [
        {"side": task.requirement.side, "text": task.requirement.text, **task.notes}
        | ({"faults": [said]} if said else {})
        for task, said in zip(asked, objections.values(), strict=True)
    ]
    replies = ask_each(model, FORMALISE, "requirements", things, faults, context, AT_ONCE)
    return {at: _clauses(reply, tasks[at]) for at, reply in zip(objections, replies, strict=True) if reply}


def _clauses(reply: Formalised, task: Task) -> list[Requirement]:
    old, slots = task.requirement, task.slots
    split = len(reply.clauses) > 1
    texts = [slots.quoted(each.quote) if split and each.quote else old.text for each in reply.clauses]
    if not texts or len(set(texts)) < len(texts):
        raise FaultError("Give one clause, or several that each quote a different part of the text.")
    words = word_starts(old.text)
    if len(words & word_starts(" ".join(texts))) < _COVERED * len(words):
        raise FaultError("The clauses' quotes leave out much of the text.")
    made = []
    for text, clause in zip(texts, reply.clauses, strict=True):
        required = clause.effect == "required"
        formula = _formula(clause.formula, slots, required)
        made.append(
            replace(old, text=text, formula=formula if required else negate(formula), reader=MODEL, remark="")
        )
    if not satisfiable(_whole(made)):
        raise FaultError("No patient could meet it.")
    return made


def _formula(node: Node, slots: Slots, wanted: bool) -> Formula:
    if isinstance(node, NotNode):
        return negate(_formula(node.part, slots, not wanted))
    if not isinstance(node, ListNode | CountNode):
        return leaf_formula(node, slots, wanted)
    size = len(node.parts)
    count = node.count if isinstance(node, CountNode) else size if node.kind == "all" else 1
    if not 1 <= count <= size:
        raise FaultError(f"A list of {size} parts cannot have {count} that hold.")
    return at_least(count, [_formula(part, slots, wanted) for part in node.parts])


def _whole(clauses: Sequence[Requirement]) -> Formula:
    return all_of(*(each.formula for each in clauses))


def _is_better(formula: Formula, by_grammar: Formula, verified: Verified) -> bool:
    """Of two readings that are both verified, the grammar's stays only if a record could settle more of it."""

    def reach(reading: Formula) -> tuple[int, int]:
        unread = sum(isinstance(atom, Opaque) and atom.presumed is None for atom, _ in literals(reading))
        settles = can_settle(reading, True) + can_settle(reading, False) if is_formal(reading) else 0
        return settles, -unread if settles else 0

    return verified.model and not (verified.grammar and reach(by_grammar) > reach(formula))
