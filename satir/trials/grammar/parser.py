"""The grammar: terms to a tree, by splitting at the loosest connective first.

    sentence    = [subject] frame expression | expression
    expression  = "if" expression "," expression | lead ":" list | expression {";" expression}
                | expression ("except" | "if") expression | items
    items       = item {("," | "and" | "or" | "/") item}
    item        = "no" items | phrase {aside} [link items]

Every term ends in a phrase or shapes the tree. What nests too deeply becomes one unread term.
"""

from collections.abc import Sequence
from dataclasses import replace

from satir.trials.grammar.coordination import (
    coordinate,
    is_pause,
    is_substantial,
    scope_end,
)
from satir.trials.grammar.lexicon import WORDS
from satir.trials.grammar.lookahead import condition_end, for_whom, inlined_terms, starts_a_treatment, washout
from satir.trials.grammar.sentences import bars_a_contrast, frame, is_indifference, sentences, untitled
from satir.trials.grammar.terms import SEPARATORS, SILENT, Cue, Term, Terms, first, having, merged, spell
from satir.trials.grammar.tree import Attached, Framed, Join, Joined, Link, Negated, Node, Phrase, Stance

_MAX_DEPTH = 14
_MAX_TERMS = 400  # In a sentence. The cap keeps the work linear in the length of the text.
_SHORT = 5  # Terms. After more, "with or without" may have ended and something else begun.
_LINKS = {
    Cue.WITH: Link.WITH,
    Cue.REQUIRING: Link.REQUIRING,
    Cue.RELATED: Link.RELATED,
    Cue.METHOD: Link.METHOD,
    Cue.EXAMPLE: Link.EXAMPLE,
    Cue.DEFINED: Link.DEFINED,
}
_ASIDE_LINKS = {**_LINKS, Cue.EXCEPT: Link.EXCEPT, Cue.IF: Link.IF, Cue.OR: Link.ALTERNATIVE}
_SWALLOWING = (Cue.INTENT, Cue.BLOCK, Cue.SOMEONE_ELSE, Cue.MUST_NOT, Cue.ALLOWED, Cue.BARRED)


def unread(terms: Terms) -> Phrase:
    return Phrase((merged(terms),) if terms else ())


def relaxes(node: Node) -> bool:
    return isinstance(node, Framed) and node.stance in (Stance.PERMITS, Stance.ADMITS)


class Parser:
    """Parses one bullet. `bullets` are its children's trees, for which a LIST term stands."""

    def __init__(self, bullets: Sequence[Node] = ()) -> None:
        self._bullets = tuple(bullets)

    def statements(self, terms: Terms, depth: int = 0) -> list[tuple[Terms, Node]]:
        """Each sentence with its tree. One that makes an exception is kept with the one before it."""
        found: list[tuple[Terms, Node]] = []
        exceptions = 0
        denying = False  # In "No A; B; C" the denial may or may not reach B and C.
        for sentence in sentences(terms):
            opening = next(at for at, term in enumerate(sentence) if term.cue not in SILENT)
            excepting = sentence[opening].cue is Cue.EXCEPT
            node = self._sentence(sentence[opening + 1 :] if excepting else sentence, depth)
            dependent = sentence[opening].cue is Cue.EXAMPLE or (denying and _is_a_fragment(sentence))
            if found and dependent and not excepting and not relaxes(node):
                node = unread(sentence)
            denying = sentence[-1].text == ";" and (denying or sentence[opening].cue is Cue.NOT)
            if found and (excepting or relaxes(node)) and exceptions < _MAX_DEPTH:
                before, head = found.pop()
                found.append(([*before, *sentence], Attached(head, Link.EXCEPT, node, spell(sentence))))
                exceptions += 1
            else:
                found.append((sentence, unread(sentence) if excepting else node))
                exceptions = 0
        return found

    def whole(self, terms: Terms, depth: int = 0) -> Node:
        """One tree for all the sentences, as part of something larger."""
        nodes = [node for _, node in self.statements(terms, depth)]
        if len(nodes) > 1:
            return Joined(Join.COMMA, tuple(nodes), listed=True)
        return nodes[0] if nodes else Phrase(())

    def _sentence(self, terms: Terms, depth: int) -> Node:
        if first(terms, Cue.REASON) == 0 and depth:
            return Phrase(())
        if (
            len(terms) > _MAX_TERMS
            or first(terms, Cue.REASON) == 0
            or any(term.value == "gloss" for term in terms)
        ):
            return unread(terms)
        terms = untitled(terms[: first(terms, Cue.REASON) or None])
        if bars_a_contrast(terms) and (not having(terms[:2], Cue.PERSON) or having(terms, Cue.COMMA, Cue.OR)):
            return unread(terms)  # Or the "but" starts a clause, and what is before it is demanded.
        found = frame(terms) if depth <= _MAX_DEPTH else None
        if not found:
            return self._expression(terms, depth + 1)
        subject = self._expression(found.subject, depth + 1) if found.subject else None
        return Framed(found.stance, self._expression(found.body, depth + 1), spell(terms), subject)

    def _expression(self, terms: Terms, depth: int) -> Node:
        terms = _trimmed(terms)
        if depth > _MAX_DEPTH or not terms:
            return unread(terms)
        depth += 1
        opening = next((at for at, term in enumerate(terms) if term.cue not in SILENT), 0)
        if terms[opening].cue is Cue.IF or (terms[opening].cue is Cue.GUARD and len(terms) > opening + 1):
            return self._conditional(terms[opening:], depth)
        front = next((at for at, term in enumerate(terms) if term.cue not in (Cue.FILLER, Cue.COMMA)), 0)
        word = terms[front].text.lower()
        if word == "for" or (
            word in ("in", "among") and first(terms[front : front + 12], Cue.COMMA, Cue.COLON)
        ):
            return self._conditional(terms[front:], depth)
        at = first(terms, Cue.COLON, Cue.STOP)
        if at is not None and terms[at].cue is Cue.COLON:
            return self._listing(terms[:at], terms[at + 1 :], depth)
        if at is not None:
            return self._clauses(terms, depth)
        if terms[-1].cue is Cue.LIST:
            return self._listing(terms[:-1], terms[-1:], depth)
        at = _loosest(terms)
        whom = for_whom(terms) if at is None else None
        at = whom or at
        if at is not None:
            link = Link.IF if whom or terms[at].cue is Cue.IF else Link.EXCEPT
            head, tail = self._expression(terms[:at], depth), self._sentence(terms[at + 1 :], depth)
            return Attached(head, link, tail, spell(terms[at:]))
        at = first(terms, Cue.QUANTIFIER)
        if at is not None and (
            terms[at].value not in ("1", "all") or "following" in spell(terms[at : at + 3])
        ):
            return self._listing(terms[: at + 1], terms[at + 1 :], depth)
        return self._items(
            [t._replace(cue=Cue.FILLER) if t.value in ("1", "all") else t for t in terms], depth
        )

    def _conditional(self, terms: Terms, depth: int) -> Node:
        at = condition_end(terms)
        if at is None:
            return unread(terms)
        guard = [terms[0]._replace(cue=Cue.CONCEPT)] if terms[0].cue is Cue.GUARD else []
        condition = self._expression([*guard, *terms[1:at]], depth)
        if terms[0].text.lower().endswith("without"):
            condition = Negated(condition)
        return Attached(self._expression(terms[at:], depth), Link.IF, condition, spell(terms[:at]))

    def _clauses(self, terms: Terms, depth: int) -> Node:
        pieces: list[list[Term]] = [[]]
        for term in terms:
            if term.cue is Cue.STOP:
                pieces.append([])
            else:
                pieces[-1].append(term)
        pieces = [piece for piece in pieces if piece]
        edges = {piece[0].cue for piece in pieces[1:]} | {piece[-1].cue for piece in pieces[:-1]}
        join = Join.ANY if Cue.OR in edges else Join.AND if Cue.AND in edges else Join.COMMA
        return Joined(join, tuple(self._sentence(piece, depth) for piece in pieces), listed=True)

    def _listing(self, lead: Terms, rest: Terms, depth: int) -> Node:
        """Join a lead-in to the list that it announces."""
        rest = _trimmed(rest)
        if not rest:
            return self._expression([term for term in lead if term.cue is not Cue.QUANTIFIER], depth)
        bulleted = rest[-1].cue is Cue.LIST and all(term.cue in SILENT for term in rest[:-1])
        body = Joined(Join.BULLETS, self._bullets, listed=True) if bulleted else self._sentence(rest, depth)
        if quantifiers := having(lead, Cue.QUANTIFIER):
            body = _counted(body, quantifiers[-1], rest)
        lead = _trimmed([term for term in lead if term.cue is not Cue.QUANTIFIER])
        return self._led(lead, body, spell(rest) or "the list that follows", depth)

    def _led(self, lead: Terms, body: Node, words: str, depth: int) -> Node:
        spoken = [at for at, term in enumerate(lead) if term.cue not in SILENT]
        if not spoken:
            return body
        if lead[spoken[0]].cue is Cue.NOT and not having(lead, Cue.EXCEPT):
            if isinstance(body, Negated):  # What follows "No ...:" often repeats the denial.
                body = body.part
            elif isinstance(body, Joined):
                body = replace(body, parts=tuple(p.part if isinstance(p, Negated) else p for p in body.parts))
            return Negated(self._led(lead[spoken[0] + 1 :], body, words, depth))
        at = first(lead, Cue.EXCEPT, Cue.IF)
        if at is not None and lead[at].cue is Cue.IF and not is_substantial(lead[:at]):
            condition = self._expression(lead[at + 1 :], depth)
            return Attached(self._led(lead[:at], body, words, depth), Link.IF, condition, spell(lead[at:]))
        if at is not None:
            link = Link.IF if lead[at].cue is Cue.IF else Link.EXCEPT
            tail = (
                self._led(lead[at + 1 :], body, words, depth + 1) if depth < _MAX_DEPTH else unread(lead[at:])
            )
            return Attached(self._expression(lead[:at], depth), link, tail, f"{spell(lead[at:])} {words}")
        closing = next(
            (at for at in reversed(spoken) if lead[at].cue not in (Cue.TIME, Cue.COMMA)), spoken[-1]
        )
        cue = lead[closing].cue
        if cue in _LINKS or cue in (Cue.AND, Cue.OR, Cue.NOT):
            head = self._expression([*lead[:closing], *lead[closing + 1 :]], depth)
            if cue is Cue.OR:
                return Joined(Join.ANY, (head, body), listed=True)
            link = Link.DEFINED if cue is Cue.METHOD else _LINKS.get(cue, Link.WITH)
            return Attached(head, link, Negated(body) if cue is Cue.NOT else body, words)
        if having(lead, Cue.NOT) or having(lead, *_SWALLOWING):
            swallowed = merged([*lead, Term(Cue.UNREAD, 0, 0, words)])
            return Phrase((swallowed._replace(cue=Cue.WAIVED if _is_waived(lead) else Cue.UNREAD),))
        return Attached(self._expression(lead, depth), Link.COLON, body, words)

    def _items(self, terms: Terms, depth: int) -> Node:
        if depth > _MAX_DEPTH:
            return unread(terms)
        items: list[Node] = []
        gaps: list[Terms] = []
        at = 0
        while at < len(terms):
            start = at
            while at < len(terms) and terms[at].cue in SEPARATORS:
                at += 1
            if at < len(terms):
                gaps.append(terms[start:at])
                item, at = self._item(terms, at, depth + 1)
                items.append(item)
        return coordinate(items, gaps[1:]) if items else Phrase(())

    def _item(self, terms: Terms, at: int, depth: int) -> tuple[Node, int]:
        """Parse from `at` to the separator that ends the item, and say where that is."""
        own: list[Term] = []
        while at < len(terms):
            term = terms[at]
            if term.cue in SEPARATORS:
                if not is_pause(terms, at, own):
                    break
                term = term._replace(cue=Cue.FILLER)
            elif recent := washout(terms, at, own):
                end = scope_end(terms, at, own, Cue.NOT)
                return Negated(self._items([*own, recent, *terms[at + 1 : end]], depth)), end
            elif starts_a_treatment(terms, at, own):
                end = scope_end(terms, at, own, Cue.WITH)
                tail = self._items(terms[at:end], depth)
                return Attached(self._phrase(own, depth), Link.WITH, tail, spell(terms[at:end])), end
            elif term.cue is Cue.NOT or term.cue in _SWALLOWING or term.cue in _LINKS:
                substantial = is_substantial(own)
                if term.cue is not Cue.WITH or substantial:
                    end = scope_end(terms, at, own, term.cue)
                    return self._linked(own, terms[at:end], substantial, depth), end
                term = term._replace(cue=Cue.PREPOSITION)
            own.append(term._replace(cue=Cue.VERB) if term.cue is Cue.MUST else term)
            at += 1
        return self._phrase(own, depth), at

    def _linked(self, own: Terms, rest: Terms, substantial: bool, depth: int) -> Node:
        cue = rest[0].cue
        if (
            cue is Cue.SOMEONE_ELSE
            or cue is Cue.BARRED
            or (cue is Cue.ALLOWED and not is_indifference(rest[0]))
        ):
            whole = [*own, *rest]
            return Phrase((merged(whole, Cue.WAIVED if _is_waived(whole) else Cue.UNREAD),))
        if cue in _SWALLOWING:
            waived = _is_waived(rest) and not rest[0].value
            kind = Cue.FILLER if cue is Cue.ALLOWED else Cue.WAIVED if waived else Cue.UNREAD
            kind = Cue.UNREAD if cue is Cue.ALLOWED and len(rest) > _SHORT else kind
            times = having(rest, Cue.TIME)[-1:] if cue is Cue.BLOCK and not rest[0].value else []
            tail = Phrase((merged(rest, kind, rest[0].value), *(t._replace(lent=True) for t in times)))
            if substantial and rest[0].text.lower().startswith("contra") and len(rest) < 3:
                return unread([*own, *rest])
            return Attached(self._phrase(own, depth), Link.WITH, tail, spell(rest)) if substantial else tail
        ever = [rest[0]._replace(cue=Cue.PAST)] if rest[0].value == "ever" else []
        if cue is Cue.NOT and not substantial:
            return Negated(self._items([*own, *ever, *rest[1:]], depth))
        node = self._items([*ever, *rest[1:]], depth)
        if cue is Cue.NOT:
            return Attached(self._phrase(own, depth), Link.WITH, Negated(node), spell(rest))
        return Attached(self._phrase(own, depth), _LINKS[cue], node, spell(rest))

    def _phrase(self, terms: Terms, depth: int) -> Node:
        own: list[Term] = []
        asides: list[Term] = []
        for term in terms:
            if term.cue is not Cue.ASIDE:
                own.append(term)
            elif inlined := inlined_terms(term, terms):
                own.extend(inlined)
            else:
                asides.append(term)
        if len(asides) > _MAX_DEPTH:
            return unread(terms)
        node: Node = Phrase(tuple(own))
        for aside in asides:
            opener = next(at for at, term in enumerate(aside.inner) if term.cue not in SILENT)
            link = _ASIDE_LINKS.get(aside.inner[opener].cue, Link.ASIDE)
            if aside.text.lower().strip("()[]- ") in WORDS["widening"]:
                node = Attached(node, Link.ALTERNATIVE, unread(terms), spell(terms))
                continue
            tail = self.whole(aside.inner if link is Link.ASIDE else aside.inner[opener + 1 :], depth + 2)
            node = Attached(node, Link.EXCEPT if relaxes(tail) else link, tail, spell(aside.inner))
        return node


def _is_a_fragment(terms: Terms) -> bool:
    return not having(terms[:2], Cue.NOT, Cue.AGE) and not frame(terms)


def _trimmed(terms: Terms) -> Terms:
    loose = (*SEPARATORS, Cue.COLON, Cue.STOP)
    start, end = 0, len(terms)
    while start < end and terms[start].cue in loose:
        start += 1
    while end > start and (terms[end - 1].cue in loose or terms[end - 1].text in (".", ";")):
        end -= 1
    return terms[start:end]


def _loosest(terms: Terms) -> int | None:
    """The first exception or condition. "X, but Y is allowed" is an exception too."""
    permits = any(term.cue is Cue.ALLOWED and not is_indifference(term) for term in terms)
    return next(
        (
            at
            for at, term in enumerate(terms)
            if term.cue in (Cue.EXCEPT, Cue.IF) or (permits and term.value == "but")
        ),
        None,
    )


def _counted(body: Node, quantifier: Term, rest: Terms) -> Node:
    if not isinstance(body, Joined):
        return body if quantifier.value in ("1", "all") else unread(rest)
    if quantifier.value == "all":
        return body if body.join is Join.ANY else replace(body, join=Join.ALL)
    if int(quantifier.value) > len(body.parts):
        return unread([quantifier, *rest])
    return replace(body, join=Join.ANY, count=int(quantifier.value))


def _is_waived(terms: Terms) -> bool:
    return bool(having(terms, Cue.INTENT, Cue.WAIVED))
