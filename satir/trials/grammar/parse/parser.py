"""Parses a bullet's terms into trees, by splitting at the loosest connective first.

    sentence    = [subject] frame expression | expression
    expression  = "if" expression "," expression | lead ":" list | expression {";" expression}
                | expression ("except" | "if") expression | items
    items       = item {("," | "and" | "or" | "/") item}
    item        = "no" items | phrase {aside} [link items]

Every term ends in a phrase or shapes the tree. What nests too deeply becomes one unread term.
`lists.py` parses the last two rules.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from satir.trials.grammar.parse.coordination import (
    is_substantial,
    quantified,
)
from satir.trials.grammar.parse.formalities import waive_formalities
from satir.trials.grammar.parse.lists import LINKS, MAX_DEPTH, SWALLOWING, ListParser
from satir.trials.grammar.parse.lookahead import (
    condition_end,
    first_exception_or_condition,
    for_whom,
    is_waived,
)
from satir.trials.grammar.parse.remarks import is_about_testing, only_informs, with_remark
from satir.trials.grammar.parse.sentences import (
    as_a_cap,
    bars_a_contrast,
    is_a_fragment,
    only_classifies,
    sentences,
    split_at_stance,
    untitled,
    without_gloss,
)
from satir.trials.grammar.parse.terms import (
    SILENT,
    Cue,
    Term,
    Terms,
    first,
    having,
    merged,
    spell,
    trimmed,
)
from satir.trials.grammar.parse.treatments import (
    after_alternative,
    after_disease,
    before_recovery,
    demand_on_treatment,
    shared_window,
    stable_if_taken,
    treatment_phrase,
)
from satir.trials.grammar.parse.tree import (
    Attached,
    Directive,
    Join,
    Joined,
    Link,
    Negated,
    Node,
    Phrase,
    Stance,
    relaxes,
    unread,
)

_MAX_TERMS = 400  # In a sentence. The cap keeps the work linear in the length of the text.


class Parser:
    """Parses one bullet. `bullets` are its children's trees, for which a LIST term stands."""

    def __init__(self, bullets: Sequence[Node] = (), join: Join = Join.BULLETS) -> None:
        self._bullets: Node = Joined(join, tuple(bullets), listed=True, bulleted=True)
        self._lists = ListParser(self.whole)

    def statements(self, terms: Terms, depth: int = 0) -> list[tuple[Terms, Node]]:
        """Each sentence with its tree. One that makes an exception is kept with the one before it."""
        found: list[tuple[Terms, Node]] = []
        exceptions = 0
        denying = False  # In "No A; B; C" the denial may or may not reach B and C.
        for sentence in sentences(terms):
            opening = next(at for at, term in enumerate(sentence) if term.cue not in SILENT)
            excepting = sentence[opening].cue is Cue.EXCEPT
            own = sentence[opening + 1 :] if excepting else sentence
            if excepting and not found and (comma := first(own, Cue.COMMA)):
                # "Except for Cohort A, X" is "X, except for Cohort A".
                own, excepting = [*trimmed(own[comma:]), sentence[opening], *own[:comma]], False
            node = self._main_clause(own, depth, opening=not found)
            if found and not excepting and (not relaxes(node) or is_about_testing(sentence)):
                if remark := with_remark(found[-1][1], sentence, opening):
                    found[-1] = (
                        [*found[-1][0][:1], *sentence],
                        remark if exceptions < MAX_DEPTH else found[-1][1],
                    )
                    exceptions += 1
                    continue
                node = unread(sentence) if denying and is_a_fragment(sentence) else node
            denying = sentence[-1].text == ";" and (denying or sentence[opening].cue is Cue.NOT)
            if found and (excepting or relaxes(node)) and exceptions < MAX_DEPTH:
                before, head = found.pop()
                found.append(([*before, *sentence], Attached(head, Link.EXCEPT, node, spell(sentence))))
                exceptions += 1
            else:
                found.append((sentence, unread(sentence) if excepting else node))
                exceptions = 0
        return found

    def whole(self, terms: Terms, depth: int = 0) -> Node:
        """One tree for all the sentences, as part of something larger."""
        found = self.statements(terms, depth)
        nodes = [node for _, node in found]
        if len(nodes) > 1:
            stopped = all(sentence[-1].text == "." for sentence, _ in found[:-1])
            return Joined(Join.SENTENCES if stopped else Join.COMMA, tuple(nodes), listed=True)
        return nodes[0] if nodes else Phrase(())

    def _main_clause(self, terms: Terms, depth: int, opening: bool) -> Node:
        """Parse a whole sentence, which may be a formality. In brackets, none is taken for one."""
        if depth or len(terms) > _MAX_TERMS:
            return self._sentence(terms, depth)
        if opening and only_informs(terms, opening):
            return Phrase((merged(terms, Cue.WAIVED),))
        terms = waive_formalities(terms)
        return self._sentence(as_a_cap(terms) if opening else terms, depth)

    def _sentence(self, terms: Terms, depth: int) -> Node:
        terms = without_gloss(terms)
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
        if stable := stable_if_taken(terms):
            return Directive(Stance.DEMANDS, stable, spell(terms))
        found = split_at_stance(terms) if depth <= MAX_DEPTH else None
        if not found:
            return (
                unread(terms) if not depth and only_classifies(terms) else self._expression(terms, depth + 1)
            )
        if found.stance is Stance.DEMANDS and (treatment := demand_on_treatment(found.subject, found.body)):
            # "If on X, the dose must be stable" binds only those who take it.
            whom = found.subject[: first(found.subject, Cue.COMMA)] if first(terms, Cue.IF) == 0 else ()
            return Directive(
                found.stance, treatment, spell(terms), self._expression(whom, depth + 1) if whom else None
            )
        subject = self._expression(found.subject, depth + 1) if found.subject else None
        return Directive(found.stance, self._expression(found.body, depth + 1), spell(terms), subject)

    def _expression(self, terms: Terms, depth: int, lead: bool = False) -> Node:
        """A `lead` shares its words with a list, and so is no clause by itself."""
        terms = trimmed(terms)
        if depth > MAX_DEPTH or not terms:
            return unread(terms)
        depth += 1
        if not lead and (treatment := treatment_phrase(terms)):
            return treatment
        if not lead and (washout := before_recovery(terms)):
            return Joined(Join.ANY, (washout, self._expression(terms[-1:], depth)), listed=True)
        for join, find in () if lead else ((Join.ALL, after_disease), (Join.ANY, after_alternative)):
            if found := find(terms):
                own = [*terms[: found[0]], *(shared_window(terms, found[0]) if join is Join.ANY else ())]
                return Joined(join, (self._expression(own, depth), found[1]), listed=True)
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
        at = first_exception_or_condition(terms)
        if at is not None:
            link = Link.IF if terms[at].cue is Cue.IF else Link.EXCEPT
            head, tail = self._expression(terms[:at], depth), self._sentence(terms[at + 1 :], depth)
            return Attached(head, link, tail, spell(terms[at:]))
        if at := for_whom(terms):
            return self._for_whom(terms[:at], terms[at:], depth)
        at = first(terms, Cue.QUANTIFIER)
        if at is not None and (
            terms[at].value not in ("1", "all") or "following" in spell(terms[at : at + 3])
        ):
            return self._listing(terms[: at + 1], terms[at + 1 :], depth)
        return self._lists.parse(
            [replace(t, cue=Cue.FILLER) if t.value in ("1", "all") else t for t in terms], depth
        )

    def _conditional(self, terms: Terms, depth: int) -> Node:
        at = condition_end(terms)
        if at is None:
            return unread(terms)
        guard = [replace(terms[0], cue=Cue.CONCEPT)] if terms[0].cue is Cue.GUARD else []
        condition = self._expression([*guard, *terms[1:at]], depth)
        if terms[0].text.lower().endswith("without"):
            condition = Negated(condition)
        return Attached(self._expression(terms[at:], depth), Link.IF, condition, spell(terms[:at]))

    def _for_whom(self, body: Terms, whom: Terms, depth: int) -> Node:
        """Attach to a criterion the closing words that say whom it binds, as its condition."""
        sex = [replace(whom[0], cue=Cue.CONCEPT)] if whom[0].cue is Cue.GUARD else []
        condition = self._sentence([*sex, *whom[1:]], depth)
        return Attached(self._expression(body, depth), Link.IF, condition, spell(whom))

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
        rest = trimmed(rest)
        if not rest:
            return self._expression([term for term in lead if term.cue is not Cue.QUANTIFIER], depth)
        bulleted = rest[-1].cue is Cue.LIST and all(term.cue in SILENT for term in rest[:-1])
        body = self._bullets if bulleted else self._sentence(rest, depth)
        if quantifiers := having(lead, Cue.QUANTIFIER):
            body = quantified(body, quantifiers[-1], rest)
        lead = trimmed([term for term in lead if term.cue is not Cue.QUANTIFIER])
        return self._led(lead, body, spell(rest) or "the list that follows", depth)

    def _led(self, lead: Terms, body: Node, words: str, depth: int) -> Node:
        spoken = [at for at, term in enumerate(lead) if term.cue not in SILENT]
        if not spoken:
            return body
        if lead[spoken[0]].cue is Cue.NOT and not having(lead, Cue.EXCEPT):
            if type(body) is Negated:  # What follows "No ...:" often repeats the denial.
                body = body.part
            elif type(body) is Joined:
                body = replace(body, parts=tuple(p.part if type(p) is Negated else p for p in body.parts))
            return Negated(self._led(lead[spoken[0] + 1 :], body, words, depth))
        at = first(lead, Cue.EXCEPT, Cue.IF)
        if at is not None and lead[at].cue is Cue.IF and not is_substantial(lead[:at]):
            condition = self._expression(lead[at + 1 :], depth)
            return Attached(self._led(lead[:at], body, words, depth), Link.IF, condition, spell(lead[at:]))
        if at is not None:
            link = Link.IF if lead[at].cue is Cue.IF else Link.EXCEPT
            tail = (
                self._led(lead[at + 1 :], body, words, depth + 1) if depth < MAX_DEPTH else unread(lead[at:])
            )
            return Attached(self._expression(lead[:at], depth), link, tail, f"{spell(lead[at:])} {words}")
        closing = next(
            (at for at in reversed(spoken) if lead[at].cue not in (Cue.TIME, Cue.COMMA)), spoken[-1]
        )
        cue = lead[closing].cue
        if cue in LINKS or cue in (Cue.AND, Cue.OR, Cue.NOT):
            head = self._expression([*lead[:closing], *lead[closing + 1 :]], depth, lead=True)
            if cue is Cue.OR:
                return Joined(Join.ANY, (head, body), listed=True)
            link = Link.DEFINED if cue is Cue.METHOD else LINKS.get(cue, Link.WITH)
            return Attached(head, link, Negated(body) if cue is Cue.NOT else body, words)
        if having(lead, Cue.NOT) or having(lead, *SWALLOWING):
            swallowed = merged([*lead, Term(Cue.UNREAD, 0, 0, words)])
            return Phrase(
                (replace(swallowed, cue=Cue.WAIVED if is_waived(lead[: spoken[0] + 2]) else Cue.UNREAD),)
            )
        return Attached(self._expression(lead, depth, lead=True), Link.COLON, body, words)
