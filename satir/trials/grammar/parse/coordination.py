"""Decides where the scope of a link or a denial ends in a list, and how the list's items group."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from satir.language.lexemes import Grade, Mention, Quantity
from satir.logic.atoms import FEMALE, MALE
from satir.terminology import Kind
from satir.trials.grammar.parse.terms import NAMES, SEPARATORS, SILENT, Cue, Term, Terms, having
from satir.trials.grammar.parse.tree import Attached, Join, Joined, Negated, Node, Phrase, main_phrase, unread

_SUBSTANTIAL = NAMES | {
    Cue.INTENT,
    Cue.BLOCK,
    Cue.SOMEONE_ELSE,
    Cue.NUMBER,
    Cue.UNREAD,
    Cue.ASIDE,
    Cue.WAIVED,
    Cue.HEALTHY,
    Cue.DISEASE,
    Cue.ADEQUACY,
}
_OPENERS = (Cue.PERSON, Cue.PAST, Cue.NOT, Cue.MUST, Cue.MUST_NOT, Cue.INTENT, Cue.AGE)
_CONTINUING = (
    Cue.WITH,
    Cue.REQUIRING,
    Cue.RELATED,
    Cue.METHOD,
    Cue.EXAMPLE,
    Cue.DEFINED,
    Cue.ASIDE,
)
_LOOKAHEAD = 12


def is_substantial(terms: Terms) -> bool:
    """Whether the terms name something of their own, beyond modifiers of what comes next."""
    return any(term.cue in _SUBSTANTIAL for term in terms)


def is_fresh(terms: Terms) -> bool:
    """Whether an item starts as a new criterion does, and so does not continue a list before it."""
    opening = next((term for term in terms if term.cue is not Cue.FILLER), None)
    if opening is None:
        return False
    aged = type(opening.lexeme) is Quantity and opening.lexeme.age
    return aged or opening.cue in _OPENERS or opening.cue in (Cue.CONCEPT, Cue.DENIED)


def is_population(terms: Terms) -> bool:
    """Whether the terms give only a sex or an age."""
    spoken = [term for term in terms if term.cue not in SILENT]
    return all(
        term.cue in (Cue.AGE, Cue.AGE_GROUP, Cue.HEALTHY)
        or term.value in (FEMALE, MALE)
        or (type(term.lexeme) is Quantity and (term.lexeme.age or term.lexeme.unit in ("year", "")))
        for term in spoken
    )


def kind_of(term: Term) -> Kind | None:
    if term.cue is Cue.HEAD and type(term.lexeme) is Mention:
        return term.lexeme.kind.family
    return Kind.MEASURE if type(term.lexeme) is Grade and term.lexeme.concept else None


def _last_kind(terms: Terms) -> Kind | None:
    return next((kind for term in reversed(terms) if (kind := kind_of(term))), None)


def _next_item(terms: Terms, at: int) -> Terms:
    """The start of the item after the separators at `at`."""
    item: list[Term] = []
    for term in terms[at : at + _LOOKAHEAD]:
        if term.cue not in SEPARATORS:
            item.append(term)
        elif item:
            break
    return item


def is_pause(terms: Terms, at: int, own: Terms) -> bool:
    """Whether the separator at `at` stands inside an item: "severe, unstable angina", "cancer, such as"."""
    if terms[at].cue is not Cue.COMMA or at + 1 == len(terms) or len(own) > 4 * _LOOKAHEAD:
        return False
    following = terms[at + 1]
    if following.cue in _CONTINUING or following.value == "shared":
        return True
    if following.cue in SEPARATORS:
        return False
    if _last_kind(own) is Kind.CONDITION and not having(own, Cue.NUMBER) and _is_a_bare_grade(terms, at):
        return True
    if not is_substantial(own):
        return is_substantial(_next_item(terms, at))
    return len(terms) - at < _LOOKAHEAD and not is_substantial(terms[at:])


def _is_a_bare_grade(terms: Terms, at: int) -> bool:
    """Whether all that follows the comma is like "grade 2 or higher"."""
    rest = [term for term in terms[at + 1 : at + _LOOKAHEAD] if term.cue not in SILENT]
    return len(rest) == 1 and rest[0].cue is Cue.NUMBER and "grade" in rest[0].text.lower()


def scope_end(terms: Terms, at: int, host: Terms, cue: Cue) -> int:
    """Where the reach of the link, denial or block at `at` ends: a separator, or the end of the terms."""
    link = replace(terms[at], cue=cue)
    start = at + 1
    for end in range(at + 1, len(terms)):
        if terms[end].cue not in SEPARATORS:
            continue
        if end > start and _ends(link, host, terms[start:end], terms[end : end + 2], _next_item(terms, end)):
            return end
        start = end + 1
    return len(terms)


def _ends(link: Term, host: Terms, last: Terms, gap: Terms, item: Terms) -> bool:
    cues = {term.cue for term in gap if term.cue in SEPARATORS}
    if not item or gap[0].value == "but":
        return True
    if item[0].cue in _CONTINUING:
        return Cue.OR in cues and item[0].cue is Cue.REQUIRING and link.cue is Cue.BLOCK
    if link.cue is Cue.NOT:
        apart = Cue.OR not in cues or link.text.lower().startswith("negative")
        limit = bool(having(item, Cue.NUMBER)) and not having(last, Cue.NUMBER) and apart
        clause = Cue.OR not in cues and (
            (is_fresh(item) and item[0].cue is not Cue.PAST) or item[0].cue is Cue.VERB
        )
        pregnancy = bool(having(item[:1], Cue.CONCEPT)) and not is_population(item[:1])
        described = [term.cue for term in item[:2]] == [Cue.UNREAD, Cue.HEAD]
        alike = described and kind_of(item[1]) is _last_kind(last) is Kind.CONDITION
        cumulative = Cue.AND in cues and not kind_of(item[0]) and item[0].cue is not Cue.PAST and not alike
        instead = Cue.OR in cues and (
            item[0].value == "stable" or item[0].cue in (Cue.VERB, Cue.PERSON) or item[0].text == "on"
        )
        return instead or bool(having(item, Cue.NOT)) or limit or ((clause or cumulative) and not pregnancy)
    if link.cue in (Cue.INTENT, Cue.BLOCK, Cue.MUST_NOT, Cue.SOMEONE_ELSE):
        return (
            link.cue is not Cue.SOMEONE_ELSE
            and _starts_a_clause(item[0], link)
            and bool(cues & {Cue.COMMA, Cue.OR})
        )
    if link.cue is Cue.ALLOWED:
        return Cue.OR not in cues or Cue.COMMA in cues
    if link.cue is Cue.REQUIRING and cues >= {Cue.COMMA, Cue.OR} and _last_kind(item) is Kind.MEASURE:
        return True
    if is_population(host) and link.cue is Cue.WITH:
        return Cue.OR in cues and is_fresh(item) and bool(having(item, Cue.WITH))
    if is_fresh(item) and (item[0].cue is not Cue.PAST or Cue.COMMA in cues):
        return True
    if any(term.cue is link.cue for term in item) or (gap[0].text == "OR" and link.cue is Cue.WITH):
        return True
    kind = _last_kind(item)
    return (
        kind is not None
        and kind is _last_kind(host)
        and kind is not _last_kind(last)
        and (link.cue is not Cue.EXAMPLE and (Cue.COMMA in cues or _last_kind(last) is not None))
    )


def with_shared_sexes(items: Sequence[Node]) -> list[Node]:
    """In "A and B for men, or C and D for women", give each limit that is set twice the sex that closes its run."""
    own = [item.terms if type(item) is Phrase else () for item in items]
    if len({term.value for terms in own for term in having(terms, Cue.GUARD)}) < 2:
        return list(items)
    measures = [
        {t.lexeme.concept for t in terms if type(t.lexeme) is Mention and kind_of(t) is Kind.MEASURE}
        for terms in own
    ]
    times_set = Counter(measure for each in measures for measure in each)
    found, sex = list(items), list[Term]()
    for at in reversed(range(len(items))):
        if having(own[at], Cue.GUARD):
            sex = having(own[at][-2:], Cue.GUARD)
        elif having(own[at], Cue.NUMBER) and any(times_set[measure] > 1 for measure in measures[at]):
            found[at] = Phrase((*own[at], *sex))
    return found


def coordinate(items: Sequence[Node], gaps: Sequence[Terms]) -> Node:
    """Group items by the separators between them. A comma takes the sense of the conjunction that ends its run."""
    if len(items) == 1:
        return items[0]
    joins: list[Join] = []
    closing = Join.COMMA
    for at in reversed(range(len(gaps))):
        cues = {term.cue for term in gaps[at]}
        if Cue.OR in cues:
            join = closing = Join.ANY
        elif Cue.AND in cues:
            join = closing = Join.AND
        elif Cue.SLASH in cues:
            join = Join.ANY
        else:
            join = closing
        if join is not Join.ANY or not cues & {Cue.OR, Cue.SLASH}:
            listed = _is_among_conditions(items, at) or _is_among_conditions(items, at + 1)
            join = Join.ALL if not listed and _cumulative(items[at], items[at + 1], join, gaps[at]) else join
        joins.append(join)
    joins.reverse()
    return _grouped(items, joins, gaps)


def _is_among_conditions(items: Sequence[Node], at: int) -> bool:
    """Whether an age is one risk factor of several: "hypertension, age over 75, diabetes"."""
    if not 0 < at < len(items) - 1 or not is_population(main_phrase(items[at]).terms):
        return False
    return all(
        type(item) is Phrase and _last_kind(item.terms) is Kind.CONDITION
        for item in (items[at - 1], items[at + 1])
    )


def _cumulative(left: Node, right: Node, join: Join, gap: Terms) -> bool:
    """Whether a comma or "and" adds a description of the same patient, as in "women, 18 or older"."""
    if gap[0].value == "but":
        return True
    before, after = main_phrase(left, last=True).terms, main_phrase(right).terms
    if type(right) is Negated or type(left) is Negated:
        return join is not Join.ANY
    if type(left) is Attached and join is Join.ANY:
        return False
    if (
        all(any(term.value in (FEMALE, MALE) for term in each) for each in (before, after))
        and join is Join.ANY
    ):
        return False  # "Men, postmenopausal women or ...".
    one_sided = is_population(before) != is_population(after)
    if one_sided and join is Join.ANY:
        return is_population(before) and not having(before, Cue.NUMBER)
    return one_sided


def _grouped(items: Sequence[Node], joins: Sequence[Join], gaps: Sequence[Terms]) -> Node:
    if len(items) == 1:
        return items[0]
    loosest = _loosest(joins, gaps)
    parts: list[Node] = []
    start = 0
    for at in range(len(items)):
        if at == len(joins) or joins[at] is loosest:
            parts.append(_grouped(items[start : at + 1], joins[start:at], gaps[start:at]))
            start = at + 1
    return Joined(loosest, tuple(parts))


def _loosest(joins: Sequence[Join], gaps: Sequence[Terms]) -> Join:
    """The join to split at first. "Or" binds tighter than "and", unless capitals or a list's commas stress it."""
    alternatives = [gap for join, gap in zip(joins, gaps, strict=True) if join is Join.ANY]
    listed = joins[0] is Join.ANY and any(gap[0].cue is Cue.COMMA for gap in alternatives)
    cumulative = any(gap[-1].text == "AND" or (len(gap) > 1 and gap[-1].cue is Cue.AND) for gap in gaps)
    stressed = any(gap[-1].text == "OR" for gap in alternatives) or (listed and not cumulative)
    order = (
        (Join.ANY, Join.ALL, Join.COMMA, Join.AND) if stressed else (Join.ALL, Join.COMMA, Join.AND, Join.ANY)
    )
    return next(join for join in order if join in joins)


def _starts_a_clause(term: Term, link: Term) -> bool:
    """Whether a term ends the reach of "unable to" or "willing to"."""
    pregnant = term.cue is Cue.CONCEPT and term.value not in (FEMALE, MALE)
    return term.cue in (Cue.PERSON, Cue.PAST) or (
        link.cue is Cue.BLOCK and (pregnant or term.cue is Cue.VERB)
    )


def is_treatment(terms: Terms) -> bool:
    return any(
        term.cue is Cue.TREATMENT
        or term.value in ("taken", "taking")
        or kind_of(term) in (Kind.DRUG, Kind.PROCEDURE)
        for term in terms
    )


def quantified(body: Node, quantifier: Term, rest: Terms) -> Node:
    if type(body) is not Joined:
        return body if quantifier.value in ("1", "all") else unread(rest)
    if quantifier.value == "all":
        return body if body.join is Join.ANY else replace(body, join=Join.ALL)
    if int(quantifier.value) > len(body.parts):
        return unread([quantifier, *rest])
    return replace(body, join=Join.ANY, count=int(quantifier.value))
