"""Tracks which terms of a phrase were used, so that the rest become an opaque atom."""

from msgspec import Struct

from satir.trials.grammar.parse.terms import SILENT, Cue, Term, Terms


class PhraseTerms(Struct):
    terms: Terms  # The whole phrase.
    unused: list[Term]  # What no reader has used yet.

    @classmethod
    def of(cls, terms: Terms, rest: Terms) -> "PhraseTerms":
        return cls(terms, [term for term in rest if term.cue not in SILENT])

    def has(self, *cues: Cue) -> list[Term]:
        return [term for term in self.unused if term.cue in cues]

    def take(self, *cues: Cue) -> list[Term]:
        found = self.has(*cues)
        if found:
            self.drop(*found)
        return found

    def drop(self, *terms: Term) -> None:
        if terms:
            gone = set(map(id, terms))
            self.unused = [term for term in self.unused if id(term) not in gone]

    def take_non(self, name: Term) -> bool:
        """Take a "non" that stands just before the name."""
        found = [term for term in self.has(Cue.NON) if 0 <= name.start - term.end <= 1]
        self.drop(*found)
        return bool(found)

    def says(self, *stems: str) -> bool:
        """Whether a term of the phrase, taken or not, begins with one of the stems."""
        return any(term.text.lower().startswith(stems) for term in self.terms)
