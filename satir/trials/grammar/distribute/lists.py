"""Finds what the items of one list share (a prefix, a suffix, a name or a limit), and copies it to each."""

from collections.abc import Sequence

from msgspec.structs import replace

from satir.language import Biomarker, Grade, Mention
from satir.terminology import Kind, Terminology
from satir.trials.grammar.distribute.copying import (
    GROUPS,
    MAX_COPIED,
    UNSURE,
    WHEN,
    binds_examples,
    copy_missing,
    copy_modifiers,
    is_bare_number,
    is_limit,
    last_time,
    measures_in,
    purpose_of,
    restrictions_of,
)
from satir.trials.grammar.parse.coordination import is_substantial, is_treatment, kind_of
from satir.trials.grammar.parse.formality_words import is_any_illness
from satir.trials.grammar.parse.terms import NAMES, SILENT, Cue, Term, Terms, first, having, merged, spell
from satir.trials.grammar.parse.tree import Attached, Join, Joined, Negated, Node, Phrase, main_phrase
from satir.trials.grammar.word_classes import WORDS

_SHORT_LIST = 3  # Items. An adjective before a longer list of diseases is seldom said of them all.
_DEGREES = (Cue.QUALIFIER, Cue.JUDGEMENT)


def distribute_over_list(parts: Sequence[Node], join: Join, terminology: Terminology) -> list[Node]:
    return _shared_backward(_shared_forward(_completed(list(parts)), terminology), join)


def _completed(parts: list[Node]) -> list[Node]:
    """Supply what is left out: the name after "acute or", the limit after "AST or", the measure before "> 35"."""
    for at in reversed(range(len(parts) - 1)):
        after = main_phrase(parts[at + 1]).terms[: 4 * MAX_COPIED]
        named = next((i for i, term in enumerate(after) if is_substantial([term])), len(after))
        if _is_modifier(main_phrase(parts[at]).terms) and type(parts[at]) is Phrase:
            name = [*_degrees(after[:named], main_phrase(parts[at]).terms), *after[named:]]
            parts[at] = _in_place_of(parts[at + 1], copy_missing(parts[at], name, _is_modifier, before=False))
        if measures_in(after) and (numbers := _limit_of(after)):
            limited = copy_missing(
                parts[at], numbers, lambda t: bool(measures_in(t)) and not is_limit(t), before=False
            )
            parts[at] = parts[at] if limited == parts[at] else _in_place_of(parts[at + 1], limited)
    for at in range(1, len(parts)):
        earlier = main_phrase(parts[at - 1], last=True).terms
        parts[at] = copy_missing(parts[at], measures_in(earlier)[-1:], is_bare_number, before=True)
        names = having(earlier, *NAMES, Cue.UNREAD)[:MAX_COPIED]
        parts[at] = copy_missing(parts[at], names, _is_modifier, before=True)
    return parts


def _degrees(modifiers: Terms, own: Terms) -> list[Term]:
    """The qualifiers to copy with a shared name: "history or presence of severe asthma", but not "mild or severe"."""
    spoken = [term for term in modifiers if term.cue not in SILENT]
    return having(spoken[1:] if having(own, *_DEGREES) else spoken, *_DEGREES)


def _limit_of(terms: Terms) -> list[Term]:
    """A phrase's numbers, with the unread words after them, which may be their unit."""
    start = first(terms, Cue.NUMBER) or len(terms)
    return [
        term
        for at, term in enumerate(terms)
        if term.cue in (Cue.NUMBER, Cue.GUARD) or (term.cue is Cue.UNREAD and at > start)
    ]


def _is_modifier(terms: Terms) -> bool:
    general = having(terms, Cue.TREATMENT) and having(terms, Cue.RELATION)
    return not is_substantial(terms) and not general and any(term.cue not in SILENT for term in terms)


def _in_place_of(node: Node, head: Node) -> Node:
    """Give a head all that is attached to another: a shared limit comes with its exceptions."""
    return replace(node, head=_in_place_of(node.head, head)) if type(node) is Attached else head


def _shared_forward(parts: list[Node], terminology: Terminology) -> list[Node]:
    for at in range(1, len(parts)):
        receiver = main_phrase(parts[at]).terms
        if not _starts_anew(receiver) and type(parts[at - 1]) is not Negated:
            donor = main_phrase(parts[at - 1], last=True).terms
            prefix = _prefix(donor, receiver)
            if _has_its_own_adjective(receiver) or (len(parts) > _SHORT_LIST and _is_specific(receiver)):
                prefix = _doubting_adjectives(prefix, donor)
            parts[at] = _copy_to_first(parts[at], [*prefix, *_adjective(donor, receiver, terminology)])
    return parts


def _has_its_own_adjective(terms: Terms) -> bool:
    at = first(terms, Cue.HEAD)
    return at is not None and any(term.cue is Cue.UNREAD and not term.copied for term in terms[:at])


def _is_specific(terms: Terms) -> bool:
    """Whether a phrase names a condition that needs no adjective, as against "surgery" or "infection"."""
    names = having(terms, Cue.HEAD)
    return any(
        kind_of(name) is Kind.CONDITION and name.text.lower() not in WORDS["needs_site"] for name in names
    )


def _doubting_adjectives(prefix: Terms, donor: Terms) -> list[Term]:
    """Mark the unread words that stand right before the donor's name, and so may describe that alone."""
    name = max((at for at, term in enumerate(donor) if term.cue in NAMES), default=0)
    governed = max((term.end for term in donor[:name] if term.cue is Cue.PREPOSITION), default=-1)
    return [
        replace(term, value=UNSURE)
        if name and term.cue is Cue.UNREAD and not term.copied and term.start >= governed
        else term
        for term in prefix
    ]


def _prefix(terms: Terms, receiver: Terms) -> list[Term]:
    """What stands before a phrase's last name, and could stand before the next one as well."""
    heads = [at for at, term in enumerate(terms) if term.cue in NAMES]
    governed = max((at for at, term in enumerate(terms) if term.cue is Cue.PREPOSITION), default=0)
    if not heads:
        return [
            term
            for at, term in enumerate(terms)
            if term.cue in GROUPS
            and (at < governed or term.cue not in (Cue.UNREAD, Cue.WAIVED, Cue.TREATMENT))
            if term.cue is not Cue.TIME or at == 0 or term.copied
        ]
    if terms[-1].cue is Cue.QUALIFIER and governed > heads[-1]:
        # "Therapy for metastatic or recurrent disease": the next item ends this one.
        return [merged(terms[: governed + 1])]
    own = having(receiver, Cue.HEAD)
    alike = len(own) == 1 and kind_of(own[0]) is kind_of(terms[heads[-1]])
    parallel = alike or (len(own) == 1 and is_treatment(own) and is_treatment([terms[heads[-1]]]))
    return [
        # A stage may not hold of the next disease ("stage I-III cancer or DCIS"), so it is copied as unread.
        replace(term, cue=Cue.UNREAD, lexeme=None) if type(term.lexeme) in (Grade, Biomarker) else term
        for at, term in enumerate(terms[: heads[-1]])
        if (term.cue in GROUPS and (term.cue is not Cue.UNREAD or at < governed or parallel or term.copied))
        or (term.cue is Cue.HEAD and parallel)
        if term.text.lower() != "anti"  # It is part of one word.
    ]


def _adjective(donor: Terms, receiver: Terms, terminology: Terminology) -> list[Term]:
    """The first words of a name, if the bare noun after it may share them: "ocular surgery or trauma"."""
    names, spoken = having(donor, Cue.HEAD), having(donor, Cue.HEAD, Cue.UNREAD)[-MAX_COPIED:]
    if not receiver or not spoken:
        return []
    noun = receiver[0]
    sited = bool(names) and " " in names[-1].text and noun.text.lower() in WORDS["needs_site"]
    # A name that the dictionary lacks is several terms, of which the last is unread.
    name = names[-1] if sited or spoken[-1].cue is Cue.HEAD else merged(spoken)
    adjective = name.text.rpartition(" ")[0]
    if sited or (adjective and _is_general_noun(noun, name, adjective, terminology)):
        return [replace(name, cue=Cue.UNREAD, text=adjective, lexeme=None)]
    return []


def _is_general_noun(noun: Term, name: Term, adjective: str, terminology: Terminology) -> bool:
    """Whether a one-word condition is a class that holds the name before it, or forms a name with its adjective."""
    if " " in noun.text or kind_of(noun) is not Kind.CONDITION or type(noun.lexeme) is not Mention:
        return False
    general = noun.lexeme.concept
    specific = name.lexeme.concept if type(name.lexeme) is Mention else general
    broader = general != specific and general in terminology.ancestors(specific)
    return broader or any(concept != general for concept in terminology.lookup(f"{adjective} {noun.text}"))


def _starts_anew(terms: Terms) -> bool:
    return next((term.cue for term in terms if not term.copied), None) in (Cue.PERSON, Cue.PAST, Cue.VERB)


def _shared_backward(parts: list[Node], join: Join) -> list[Node]:
    tail: list[Term] = []
    place: list[Term] = []
    for at in reversed(range(len(parts) - 1)):
        donor, receiver = main_phrase(parts[at + 1]).terms, main_phrase(parts[at], last=True).terms
        tail = restrictions_of(parts[at + 1]) or tail
        if tail and tail[0].value == "aside" and len(parts) > 2:
            tail = []
        if tail and not binds_examples(tail[0]) and having(donor, Cue.OTHER) and is_any_illness(donor):
            tail = []  # "Gout or any other condition that could confound": what is named is an example.
        everywhere = bool(tail) and tail[0].value == "shared"
        if not everywhere and (_starts_anew(donor) or type(parts[at]) is Attached):
            tail = []
        if type(parts[at + 1]) is Negated:
            continue
        suffix = _suffix(donor, receiver)
        if _starts_anew(donor) and _starts_anew(receiver):
            suffix = having(suffix, Cue.TIME)
        place = place or ([] if _starts_anew(donor) else _place(donor))
        copied = [*_besides(place, suffix or last_time(parts[at + 1])), *place]
        parts[at] = copy_modifiers(
            parts[at],
            [
                *copied,
                *(
                    tail
                    if not is_limit(receiver) or (join is Join.ANY and _is_another_limit(donor, receiver))
                    else []
                ),
            ],
            before=False,
        )
    return parts


def _suffix(terms: Terms, receiver: Terms) -> list[Term]:
    """What stands after a phrase's first name, and could stand after the one before it as well."""
    start = next((at for at, term in enumerate(terms) if term.cue in NAMES), None)
    if is_treatment(receiver) and (purpose := purpose_of(terms)):
        return having(terms, Cue.TIME, Cue.FUTURE) if purpose_of(receiver) else purpose
    if start is None:
        anchored = bool(having(terms, Cue.UNREAD)) and not having(terms, Cue.NUMBER)
        return having(terms, Cue.TIME, Cue.FUTURE) + (having(terms[-1:], Cue.RELATION) if anchored else [])
    names = having(receiver, Cue.HEAD)
    kind = kind_of(terms[start])
    alike = (
        len(names) == 1 and kind is not None and kind_of(names[0]) is kind and not _has_own_suffix(receiver)
    )
    parallel = (alike or (is_treatment(receiver) and is_treatment(terms))) and not is_limit(terms)
    return [
        term if term.cue in GROUPS else replace(term, cue=Cue.UNREAD, lexeme=None)
        for term in terms[start + 1 :]
        if term.cue in WHEN or (parallel and (term.cue in GROUPS or term.cue in (Cue.HEAD, Cue.NUMBER)))
    ]


def _place(terms: Terms) -> list[Term]:
    """Where a phrase says that something is, as one unread term: "at the injection site"."""
    where = terms[first(terms, Cue.PREPOSITION) or len(terms) :]
    return [merged(where)] if any(term.text.lower() in WORDS["place"] for term in where) else []


def _besides(place: Terms, terms: Terms) -> list[Term]:
    """The terms that a place does not already spell out."""
    spelt = f" {spell(place)} "
    return [term for term in terms if term.cue is not Cue.UNREAD or f" {term.text} " not in spelt]


def _has_own_suffix(terms: Terms) -> bool:
    """Whether a result or "current" sets the item apart from the next: "HBsAg positive or hepatitis C antibody"."""
    own = [term for term in terms if not term.copied and term.cue not in SILENT]
    return bool(own) and (bool(having(own, Cue.POSITIVE)) or (own[0].cue is Cue.CURRENT and len(own) == 2))


def _is_another_limit(terms: Terms, other: Terms) -> bool:
    """Whether two limits are on different measures, and so are not a rule and its exception."""
    named = [{term.text for term in measures_in(each)} for each in (terms, other)]
    return is_limit(terms) and named[0].isdisjoint(named[1])


def _copy_to_first(node: Node, terms: Terms) -> Node:
    """Copy terms to a node. Of a nested list only the first item gets them, and later passes them on."""
    if type(node) is not Joined or node.listed:
        return copy_modifiers(node, terms)
    return replace(node, parts=(_copy_to_first(node.parts[0], terms), *node.parts[1:]))
