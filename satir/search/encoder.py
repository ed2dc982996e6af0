"""The sentence encoder, under ONNX Runtime.

One text goes in at a time: a quantised model's vectors otherwise depend on the rest of the batch.
"""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from satir.errors import SatirError

DEFAULT = "Xenova/all-MiniLM-L6-v2"
NONE = "none"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_MODELS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_WAYS_OUT = (
    f"Pass --encoder PATH (a folder with {_TOKENIZER} and {_MODELS[0]}), or --encoder none to go without."
)


@dataclass(frozen=True)
class EncoderFiles:
    model: Path
    tokenizer: Path

    def digest(self) -> str:
        with self.model.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def choice_of(given: str) -> str:
    """What a user's `--encoder` means: the default, none, or a folder's absolute path."""
    if given in ("default", DEFAULT):
        return DEFAULT
    return NONE if given == NONE else str(Path(given).absolute())


def locate(choice: str, *, download: bool) -> EncoderFiles:
    """Find the default encoder in the Hugging Face cache, or another in a folder."""
    if choice == DEFAULT:
        return EncoderFiles(_from_hub(_MODELS[0], download), _from_hub(_TOKENIZER, download))
    folder = Path(choice)
    model = next((folder / name for name in _MODELS if (folder / name).is_file()), None)
    if model is None or not (folder / _TOKENIZER).is_file():
        raise SatirError(f"{folder}: no sentence encoder is there. {_WAYS_OUT}")
    return EncoderFiles(model, folder / _TOKENIZER)


def _from_hub(name: str, download: bool) -> Path:
    from huggingface_hub import constants

    # The cache's layout is documented, and reading it directly spares every match the HTTP client's import.
    snapshot = Path(constants.HF_HUB_CACHE, f"models--{DEFAULT.replace('/', '--')}", "snapshots", _REVISION)
    if (snapshot / name).is_file():
        return snapshot / name
    if not download:
        raise SatirError(
            f"The index uses the sentence encoder {DEFAULT}, which is not on this machine, and matching "
            f"downloads nothing. {_WAYS_OUT}"
        )
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(DEFAULT, name, revision=_REVISION))
    except Exception as error:
        raise SatirError(
            f"Could not download the sentence encoder {DEFAULT} ({type(error).__name__}). {_WAYS_OUT}"
        ) from error


class Encoder:
    def __init__(self, files: EncoderFiles, threads: int = 0) -> None:
        """With `threads` 0, ONNX Runtime uses every core."""
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        # Idle threads that spin would take a core from Z3 and DuckDB.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        try:
            self._session = onnxruntime.InferenceSession(files.model, options, ["CPUExecutionProvider"])
            self._tokenizer = Tokenizer.from_file(str(files.tokenizer))
        except Exception as error:
            raise SatirError(
                f"{files.model}: not a usable sentence encoder ({error}). {_WAYS_OUT}"
            ) from error
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._inputs = [given.name for given in self._session.get_inputs()]

    def encode(self, text: str, tokens: int) -> NDArray[np.float32]:
        """A unit vector for the text's first `tokens` tokens."""
        whole = self._tokenizer.encode(text[: tokens * 16].encode(errors="replace").decode()).ids
        ids = np.array([whole[: min(tokens, len(whole)) - 1] + whole[-1:]], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
        pooled: NDArray[np.float32] = states[0].mean(axis=0, dtype=np.float32)
        pooled /= np.sqrt(np.square(pooled).sum())
        return pooled
