"""Terms as unit vectors. Only `fetch` may use the network.

SapBERT is a plain transformer, trained so that the last layer's CLS vector of at most 25 tokens stands for a
term. Given its name, sentence-transformers would average 512 tokens instead, so the modules are built here.
A model that was published for sentence-transformers says how it pools, and is taken at its word.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from satir.errors import SatirError

SAPBERT = "cambridgeltl/SapBERT-from-PubMedBERT-fulltext"
TOKENS = 25
_BATCH = 128
_SETTINGS = ["*.json", "*.txt", "*.model"]

Vectors = NDArray[np.float32]


@dataclass(frozen=True)
class Model:
    name: str  # On the Hugging Face hub, or a folder's absolute path.
    revision: str | None = None  # The hub's commit; None for a folder.

    def folder(self) -> Path:
        if self.revision is None:
            folder, remedy = Path(self.name), "Put it back, or run `satir terminology embed --model PATH`"
        else:
            from huggingface_hub import constants

            cached = f"models--{self.name.replace('/', '--')}"
            folder = Path(constants.HF_HUB_CACHE, cached, "snapshots", self.revision)
            remedy = f"Fetch it with `hf download {self.name} --revision {self.revision}`"
        if not folder.is_dir():
            raise SatirError(f"{self.name}: the linker's model is not on this machine. {remedy}.")
        return folder


def require_extra() -> None:
    if find_spec("sentence_transformers") is None:
        raise SatirError("The linker needs sentence-transformers: install SatIR with its `linker` extra.")


def fetch(given: str) -> Model:
    """The model in a folder, or the hub's of that name, downloaded if need be."""
    if Path(given).is_dir():
        return Model(str(Path(given).resolve()))
    if Path(given).is_absolute() or given.startswith("."):
        raise SatirError(f"{given}: no such folder.")
    from huggingface_hub import snapshot_download

    try:
        folder = Path(snapshot_download(given, allow_patterns=[*_SETTINGS, "*.safetensors"]))
        if not any(folder.glob("*.safetensors")):
            snapshot_download(given, revision=folder.name, allow_patterns=["*pytorch_model*.bin"])
    except Exception as error:
        raise SatirError(
            f"{given}: no such folder, and no model of that name could be downloaded ({type(error).__name__}). "
            "Pass --model with a folder that holds the model, or with another name."
        ) from error
    return Model(given, folder.name)


class TermEncoder:
    """Runs on a GPU if there is one."""

    def __init__(self, model: Model) -> None:
        require_extra()
        folder = model.folder()
        from sentence_transformers import SentenceTransformer
        from sentence_transformers.sentence_transformer.modules import Pooling, Transformer
        from transformers.utils import logging

        logging.disable_progress_bar()  # type: ignore[no-untyped-call, unused-ignore]
        try:
            if (folder / "modules.json").is_file():
                self._model = SentenceTransformer(str(folder), local_files_only=True)
            else:
                transformer = Transformer(str(folder))
                pooling = Pooling(transformer.get_embedding_dimension(), pooling_mode="cls")
                self._model = SentenceTransformer(modules=[transformer, pooling])
        except Exception as error:
            cause = str(error).partition("\n")[0]
            raise SatirError(f"{model.name}: not a usable transformer model ({cause}).") from error
        self._model.max_seq_length = TOKENS

    def encode(self, texts: Sequence[str]) -> Vectors:
        # SapBERT was trained on lower case. A lone surrogate would stop the tokenizer.
        plain = [text.lower().encode(errors="replace").decode() for text in texts]
        vectors = self._model.encode(
            plain, batch_size=_BATCH, normalize_embeddings=True, show_progress_bar=False
        )
        return np.asarray(vectors, dtype=np.float32)
