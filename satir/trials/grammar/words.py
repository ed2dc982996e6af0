"""The account of a phrase's terms, by which nothing is lost: what no rule takes is left for an opaque atom."""

from dataclasses import dataclass

from satir.trials.grammar.terms import SILENT, Cue, Term, Terms


@dataclass(slots=True)
class Words:
    terms: Terms  # The whole phrase.
    left: list[Term]  # What no rule has accounted for.

    @classmethod
    def of(cls, terms: Terms, unused: Terms) -> "Words":
        return cls(terms, [term for term in unused if term.cue not in SILENT])

    def has(self, *cues: Cue) -> list[Term]:
        return [term for term in self.left if term.cue in cues]

    def take(self, *cues: Cue) -> list[Term]:
        found = self.has(*cues)
        if found:
            self.drop(*found)
        return found

    def drop(self, *terms: Term) -> None:
        if terms:
            gone = set(map(id, terms))
            self.left = [term for term in self.left if id(term) not in gone]

    def take_non(self, name: Term) -> bool:
        """Take a "non" that stands just before the name."""
        found = [term for term in self.has(Cue.NON) if 0 <= name.start - term.end <= 1]
        self.drop(*found)
        return bool(found)

    def says(self, *stems: str) -> bool:
        """Whether a term of the phrase, taken or not, begins with one of the stems."""
        return any(term.text.lower().startswith(stems) for term in self.terms)
