"""Everything that reads a trial, put together from an index's choices. Each worker makes its own."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

from satir import corrections
from satir.errors import SatirError
from satir.llm import Model, ReplyCache, Usage, prompts_digest
from satir.search import document, encoder, vectors
from satir.store.choices import Choices
from satir.store.rows import Compilation, Rows, compilation_rows, digest
from satir.store.version import compiler_digest
from satir.trials.compiler import compile_reading
from satir.trials.grammar import GrammarReader
from satir.trials.model import ModelReader
from satir.trials.reading import Reading, TrialReader
from satir.trials.trial import Trial

Jobs = Sequence[tuple[Trial, str, str]]  # Each trial with its content's digest and its recipe.


class Toolchain:
    def __init__(self, choices: Choices) -> None:
        self.choices = choices
        self.terminology = choices.open_terminology()
        self._linker = choices.open_linker(self.terminology)
        self._corrections = corrections.parse(choices.corrections)
        self._model = Model(choices.llm, ReplyCache()) if choices.llm else None
        self._files = (
            None if choices.encoder == encoder.NONE else encoder.locate(choices.encoder, download=True)
        )
        self.encoder_digest = self._files.digest() if self._files else ""
        self._version = " ".join(
            (
                compiler_digest(model=bool(choices.llm)),
                f"{choices.llm} {prompts_digest()}" if choices.llm else "",
                self.terminology.fingerprint,
                self.encoder_digest,
                self._linker.fingerprint if self._linker else "",
            )
        )

    def recipe(self, trial: str, content: str) -> str:
        """Changes with anything that could change the trial's compilation."""
        return digest(f"{self._version} {content} {corrections.recipe_of(self._corrections, trial)}")

    def compile_batch(self, jobs: Jobs) -> tuple[list[Rows], Usage]:
        # Each step takes the whole batch. Taking turns, the grammar, Z3 and the encoder evict each other from the
        # processor's caches.
        trials = [trial for trial, _, _ in jobs]
        readings = list(map(self._read, trials))
        compiled = [compile_reading(*pair, self.terminology) for pair in zip(trials, readings, strict=True)]
        encoded = list(map(self._vector, trials))
        rows = [
            compilation_rows(
                Compilation(
                    trial.id,
                    recipe,
                    programs,
                    reading.targets,
                    document.word_counts(trial, reading),
                    document.concept_weights(reading, self.terminology),
                    vector,
                )
            )
            for (trial, _, recipe), reading, programs, vector in zip(
                jobs, readings, compiled, encoded, strict=True
            )
        ]
        return rows, self._model.take_usage() if self._model else Usage()

    def estimate(self, trial: Trial) -> Usage:
        return self._model_reader.estimate(trial) if self._model_reader else Usage()

    def close(self) -> None:
        """Threads that are still reading give up at their next call to the model."""
        if self._model:
            self._model.stop()

    def _read(self, trial: Trial) -> Reading:
        reader: TrialReader = self._model_reader or self._grammar
        return corrections.correct_reading(self._corrections, trial, reader.read(trial), self._grammar)

    def _vector(self, trial: Trial) -> bytes | None:
        if self._encoder is None:
            return None
        return (
            self._encoder.encode(document.gist(trial), document.TRIAL_TOKENS).astype(vectors.STORED).tobytes()
        )

    @cached_property
    def _grammar(self) -> GrammarReader:
        return GrammarReader(self.terminology, self._linker)

    @cached_property
    def _model_reader(self) -> ModelReader | None:
        return ModelReader(self._model, self.terminology, self._linker) if self._model else None

    @cached_property
    def _encoder(self) -> encoder.Encoder | None:
        return encoder.Encoder(self._files, threads=1) if self._files else None


def compile_batch(choices: Choices, jobs: Jobs) -> tuple[list[Rows], Usage]:
    """The task of a worker in another process, which must have the same tools."""
    tools = _toolchain(choices)
    if any(tools.recipe(trial.id, content) != recipe for trial, content, recipe in jobs):
        _toolchain.cache_clear()
        tools = _toolchain(choices)
    if any(tools.recipe(trial.id, content) != recipe for trial, content, recipe in jobs):
        raise SatirError(
            "A worker has another version of SatIR, of the terminology or of the sentence encoder."
        )
    return tools.compile_batch(jobs)


_toolchain = lru_cache(maxsize=1)(Toolchain)
