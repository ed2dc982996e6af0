"""The searches that SatIR has to beat.

BM25 matches the whole note against the whole record. The hybrid is what a practitioner would build in an
afternoon: BM25 without exclusions, plus twice a sentence encoder, on the note less its negated clauses, behind
an age and sex filter. Neither uses any of SatIR's reading.
"""

import re
from collections.abc import Sequence

import bm25s
import numpy as np
import onnxruntime
import Stemmer
from numpy.typing import NDArray
from tokenizers import Tokenizer

from satir.search import encoder
from satir.trials.trial import AgeLimit, Trial

Scores = NDArray[np.float32]

_IN_A_YEAR = {"year": 1, "month": 12, "week": 52, "day": 365, "hour": 365 * 24, "minute": 365 * 24 * 60}
_DENIAL = re.compile(
    r"\b(?:denies|doesn't|family history|negative for|no|not|without)\b[^.;\n]*", re.IGNORECASE
)
_AGE = re.compile(r"(?P<number>\d+)[- ]*(?P<unit>year|month|week|day|yr|y[/.]?o|[MF]\b)")
_SEX = re.compile(
    r"\b(?:(?P<FEMALE>F|female|girl|her|lady|she|woman)|(?P<MALE>M|boy|gentleman|he|his|male|man))\b"
)


class Bm25:
    def __init__(self, trials: Sequence[Trial], *, exclusions: bool = True) -> None:
        self._stemmer = Stemmer.Stemmer("english")
        texts = []
        for trial in trials:
            criteria = (
                trial.criteria
                if exclusions
                else re.split("exclusion", trial.criteria, flags=re.IGNORECASE)[0]
            )
            texts.append(" ".join([*[trial.title] * 3, *trial.conditions * 2, trial.summary, criteria]))
        self._index = bm25s.BM25()
        self._index.index(self._tokens(texts), show_progress=False)

    def scores(self, note: str) -> Scores:
        return self._index.get_scores(self._tokens([note])[0])

    def _tokens(self, texts: list[str]) -> list[list[str]]:
        return bm25s.tokenize(texts, stemmer=self._stemmer, return_ids=False, show_progress=False)


class Hybrid:
    def __init__(self, trials: Sequence[Trial]) -> None:
        self._words = Bm25(trials, exclusions=False)
        files = encoder.locate(encoder.DEFAULT, download=True)
        self._model = onnxruntime.InferenceSession(files.model)
        self._tokenizer = Tokenizer.from_file(str(files.tokenizer))
        self._tokenizer.enable_padding()
        gists = [f"{t.title}. {' . '.join(t.conditions)}. {' '.join(t.summary.split())}" for t in trials]
        self._vectors = np.concatenate([self._embed(gists[i : i + 16], 96) for i in range(0, len(gists), 16)])
        self._ages = np.array([(_years(t.minimum_age, 0), _years(t.maximum_age, np.inf)) for t in trials])
        self._barred = {
            sex: np.array([t.sex not in (None, sex) for t in trials]) for sex in ("FEMALE", "MALE")
        }

    def scores(self, note: str) -> Scores:
        kept = _DENIAL.sub(" ", note)
        total = _standardised(self._words.scores(kept))
        total += 2 * _standardised(self._vectors @ self._embed([kept], 256)[0])
        barred = np.zeros(len(total), bool)
        if age := _AGE.search(note[:250]):
            years = int(age["number"]) / _IN_A_YEAR.get(age["unit"], 1)
            barred |= (years < self._ages[:, 0]) | (years > self._ages[:, 1])
        if sex := _SEX.search(note):
            barred |= self._barred[str(sex.lastgroup)]
        return total - 99 * barred

    def _embed(self, texts: list[str], length: int) -> Scores:
        self._tokenizer.enable_truncation(length)
        encoded = self._tokenizer.encode_batch(texts)
        fields = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}
        feed = {name: np.array([getattr(each, field) for each in encoded]) for name, field in fields.items()}
        summed = np.einsum(
            "btd,bt->bd", self._model.run(None, feed)[0], feed["attention_mask"].astype(np.float32)
        )
        return summed / np.linalg.norm(summed, axis=1)[:, None]


def _years(limit: AgeLimit | None, otherwise: float) -> float:
    return limit.amount / _IN_A_YEAR[limit.unit] if limit else otherwise


def _standardised(scores: Scores) -> Scores:
    return (scores - scores.mean()) / (scores.std() or 1)
