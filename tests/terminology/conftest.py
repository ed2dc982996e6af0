import string

import pytest

from satir.terminology import open_terminology
from satir.terminology.rf2 import import_release
from tests.terminology.invented import edition, zipped


@pytest.fixture(scope="session")
def snomed(tmp_path_factory):
    """The invented release, imported."""
    folder = tmp_path_factory.mktemp("imported")
    import_release([zipped(edition().files(), folder / "release.zip")], folder / "snomed.terminology")
    return open_terminology(folder / "snomed.terminology")


@pytest.fixture(scope="session")
def make_model():
    """Saves a tiny, untrained BERT that reads letter by letter, laid out as SapBERT is."""
    pytest.importorskip("sentence_transformers", reason="the `linker` extra is not installed")
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    def make(folder, seed=0):
        letters = string.ascii_lowercase + string.digits
        words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{each}" for each in letters)]
        BertTokenizer(vocab={word: place for place, word in enumerate(words)}).save_pretrained(folder)
        torch.manual_seed(seed)
        sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
        BertModel(BertConfig(vocab_size=len(words), initializer_range=0.3, **sizes)).save_pretrained(folder)
        return folder

    return make


@pytest.fixture(scope="session")
def model(make_model, tmp_path_factory):
    return make_model(tmp_path_factory.mktemp("model"))
