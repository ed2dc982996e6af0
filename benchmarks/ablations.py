"""SatIR with one part switched off at match time. The index stays as it is."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import lru_cache, partial
from unittest.mock import patch

from satir.matching.check import evidence, salience
from satir.matching.retrieve import relevance, searches
from satir.matching.retrieve.searches import Searches
from satir.terminology import Terminology

WITHOUT_VERDICTS = "without Z3's verdicts"


@contextmanager
def _without_ontology() -> Iterator[None]:
    """A concept matches only itself."""
    answers: dict[str, Callable[..., object]] = dict.fromkeys(
        ("parents", "children", "causes", "effects", "definition", "excluded_by"), lambda *_: ()
    )
    answers |= {"ancestors": lambda concept: frozenset({concept}), "broader": lambda concept: {concept: 0}}
    # A property hides the cached function that a terminology sets under the same name.
    unlinked = {
        name: property(partial(lambda own, _: own, answer), lambda *_: None)
        for name, answer in answers.items()
    }
    with patch.multiple(Terminology, create=True, **unlinked), patch.object(searches, "under", lambda *_: ""):
        _forget()
        yield
    _forget()


def _forget() -> None:
    """Empty every `lru_cache`, since many hold what follows from the ontology."""
    cached = type(lru_cache(str))
    for each in gc.get_objects():
        if type(each) is cached:
            each.cache_clear()


@contextmanager
def _without_salience() -> Iterator[None]:
    """Silence suggests nothing, and no parent stands in for its kinds."""
    with (
        patch.object(salience, "_presume", lambda *_: None),
        patch.object(evidence, "_unsaid", lambda *_: None),
        patch.object(evidence, "_STAND_IN_STEPS", -1),
    ):
        yield


@contextmanager
def _without_inference() -> Iterator[None]:
    """No presentation is fitted, and the trials cast no votes."""
    with patch.multiple(relevance, hypotheses=lambda *_: {}, consensus=lambda *_: {}):
        yield


@contextmanager
def _without_encoder() -> Iterator[None]:
    with patch.multiple(
        Searches, meaning=lambda self, *_: self.nothing(), likeness=lambda self, *_: self.nothing()
    ):
        yield


ABLATIONS = {
    "without the ontology": _without_ontology,
    "without salience": _without_salience,
    "without inference": _without_inference,
    "without the encoder": _without_encoder,
    WITHOUT_VERDICTS: nullcontext,
}
