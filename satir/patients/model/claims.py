"""What a model claims of a note, checked against the note's words and then by the model itself."""

from collections.abc import Iterator, Sequence

from satir.llm import Extent, Model, Reply, Stage, locate
from satir.llm.lists import Entries, Entry, ask_each
from satir.logic.atoms import Relation
from satir.patients.record import Assertion, Subject

_WHOSE = {Subject.PATIENT: "the patient", Subject.FAMILY: "a relative", Subject.OTHER: "someone else"}


class Claim(Reply):
    quote: str
    entity: str
    name: str
    relation: Relation
    assertion: Assertion
    subject: Subject
    past: bool
    time: str | None
    value: str | None
    chief: bool


class Claims(Reply):
    facts: list[Claim]


class Support(Entry):
    supported: bool


FACTS = Stage("note-facts", Claims)
VERIFY = Stage("note-verify", Entries[Support])


def claims_of(model: Model, note: str) -> tuple[list[Claim], tuple[str, ...]]:
    """The claims that passed, and the faults that two repairs did not mend."""
    verdicts: dict[Claim, bool] = {}

    def review(reply: Claims) -> Iterator[str]:
        faults = {claim: _fault(claim, note) for claim in reply.facts}
        fresh = [claim for claim, fault in faults.items() if not fault and claim not in verdicts]
        verdicts.update(zip(fresh, _verify(model, note, fresh), strict=True))
        for claim, fault in faults.items():
            if fault or not verdicts[claim]:
                yield fault or f"A reviewer found that the note does not say this: {_worded(claim)}"

    refined = model.ask(FACTS, {"note": note}, review)
    claims = dict.fromkeys(refined.last.facts if refined.last else ())
    return [claim for claim in claims if verdicts.get(claim)], refined.faults


def place(claim: Claim, note: str) -> tuple[Extent, Extent] | None:
    """Where the claim's quote stands in the note, and its entity."""
    quote = locate(claim.quote, note)
    entity = quote and locate(claim.entity, note, within=quote)
    return (quote, entity) if quote and entity else None


def _fault(claim: Claim, note: str) -> str | None:
    quote = locate(claim.quote, note)
    if quote is None:
        return f'"{claim.quote}" is not in the note.'
    for words in (claim.entity, *filter(None, (claim.time, claim.value))):
        if not locate(words, note, within=quote):
            return f'"{words}" is not in its quote, "{claim.quote}".'
    return None


def _verify(model: Model, note: str, claims: Sequence[Claim]) -> list[bool]:
    """A claim stands if the model supports it and does not support its opposite."""
    pairs = [(_worded(claim), _worded(_opposite(claim))) for claim in claims]
    wordings = sorted({wording for pair in pairs for wording in pair})
    answers = ask_each(
        model, VERIFY, "claims", [{"claim": each} for each in wordings], context={"note": note}
    )
    supported = {each: answer and answer.supported for each, answer in zip(wordings, answers, strict=True)}
    return [supported[claim] is True and supported[opposite] is False for claim, opposite in pairs]


def _opposite(claim: Claim) -> Claim:
    denied = claim.assertion is Assertion.ABSENT
    return claim.model_copy(update={"assertion": Assertion.PRESENT if denied else Assertion.ABSENT})


def _worded(claim: Claim) -> str:
    thing = " ".join(filter(None, (claim.name, claim.value)))
    when = claim.time or ("in the past" if claim.past else "now")
    return f"{thing} ({claim.relation}) is {claim.assertion} in {_WHOSE[claim.subject]}, {when}."
