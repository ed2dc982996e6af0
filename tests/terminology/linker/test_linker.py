"""The linker, with a tiny untrained model: the same text has the same vector, and that is all it knows."""

import json
import shutil
import zipfile

import numpy as np
import pytest
from filelock import FileLock

from satir.errors import SatirError
from satir.terminology import Kind, Overlay, Terminology
from satir.terminology.base import Base
from satir.terminology.linker import builder, embed, embeddings_path, encoder, open_linker
from satir.terminology.linker.encoder import TOKENS, Model, TermEncoder
from satir.terminology.writer import Writer

TERMS = {
    "T:1": (Kind.CONDITION, "Zorblax growth", "Zorblax lump", "ZXGR"),
    "T:2": (Kind.CONDITION, "Flib pox"),
    "T:3": (Kind.DRUG, "Blorpamide"),
    "T:4": (Kind.ANATOMY, "Quux gland"),
    "T:5": (Kind.GENE, "Quux gene"),
}


def written(path, terms):
    writer = Writer("small")
    for concept, (kind, *names) in terms.items():
        writer.concept(concept, names[0], kind)
        for name in names:
            writer.term(concept, name)
    writer.write(path)
    return Terminology(Base(path))


@pytest.fixture
def small(tmp_path):
    return written(tmp_path / "small.terminology", TERMS)


def last_layer(folder, text):
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokens = AutoTokenizer.from_pretrained(folder)(text, truncation=True, max_length=25, return_tensors="pt")
    with torch.no_grad():
        return AutoModel.from_pretrained(folder)(**tokens).last_hidden_state[0].numpy()


def unit(vector):
    return vector / np.linalg.norm(vector)


def test_a_plain_transformer_gives_the_cls_vector_of_25_tokens(model):
    texts = ["pox", "a name of many more letters than the encoder is to read"]
    for text, vector in zip(texts, TermEncoder(Model(str(model))).encode(texts), strict=True):
        states = last_layer(model, text)
        assert np.allclose(vector, unit(states[0]), atol=1e-5)
        assert not np.allclose(vector, unit(states.mean(axis=0)), atol=1e-2)
    assert len(states) == TOKENS


def test_a_sentence_transformers_model_keeps_its_own_pooling(model, tmp_path):
    from sentence_transformers import SentenceTransformer

    SentenceTransformer(str(model)).save(str(tmp_path), create_model_card=False)
    [vector] = TermEncoder(Model(str(tmp_path))).encode(["flib pox"])
    assert np.allclose(vector, unit(last_layer(model, "flib pox").mean(axis=0)), atol=1e-5)


def test_links_what_is_near_enough(small, model):
    assert embed(small, str(model), 0.999).terms == 5
    linker = open_linker(small)
    texts = ["ZORBLAX LUMP", "nothing alike", "quux gland", "quux gene", "flib pox", "flib pox", "\ud800"]
    assert linker.link(texts) == ["T:1", None, None, None, "T:2", "T:2", None]
    assert linker.link([]) == []
    [found] = linker.candidates(["zorblax lump"], 10)
    assert (found[0].term, round(found[0].score, 2)) == ("Zorblax lump", 1)
    assert sorted(each.concept for each in found) == ["T:1", "T:2", "T:3", "T:4"]
    assert [each.score for each in found] == sorted((each.score for each in found), reverse=True)


def test_a_term_that_is_blocked_later_is_not_linked(small, model):
    embed(small, str(model), 0.999)
    assert open_linker(small.with_overlay(Overlay(blocked=("flib pox",)))).link(["flib pox"]) == [None]


def stop_midway(terminology, model):
    def interrupt(stage, done, total):
        if done == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        embed(terminology, str(model), progress=interrupt)


def test_a_stopped_run_resumes_and_a_repeat_is_free(small, model, monkeypatch, tmp_path):
    monkeypatch.setattr(builder, "_CHUNK", 2)
    stop_midway(small, model)
    assert not embeddings_path(small).exists()
    assert embed(small, str(model)).encoded == 1
    first = open_linker(small)
    assert first.link(["zorblax growth", "flib pox", "blorpamide"]) == ["T:1", "T:2", "T:3"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["small.embeddings", "small.terminology"]
    assert embed(small, str(model)).encoded == 0
    assert open_linker(small).fingerprint == first.fingerprint
    assert embed(small, str(model), 0.5).encoded == 0
    assert open_linker(small).fingerprint != first.fingerprint


def test_another_models_work_is_not_taken_up(small, model, make_model, monkeypatch, tmp_path):
    monkeypatch.setattr(builder, "_CHUNK", 2)
    folder = shutil.copytree(model, tmp_path / "model")
    embed(small, str(folder))
    make_model(folder, seed=1)
    with pytest.raises(SatirError, match="no longer the model that made"):
        open_linker(small).link(["flib pox"])
    stop_midway(small, folder)
    assert embed(small, str(make_model(folder, seed=2))).encoded == 5
    shutil.rmtree(folder)
    with pytest.raises(SatirError, match="model is not on this machine"):
        open_linker(small).link(["flib pox"])


def test_a_large_index_is_compressed_and_still_finds(monkeypatch):
    import faiss

    monkeypatch.setattr(builder, "_EXHAUSTIVE_UP_TO", 1000)
    vectors = np.random.default_rng(0).normal(size=(8000, 128)).astype(np.float32)
    faiss.normalize_L2(vectors)
    stored = faiss.serialize_index(builder.build_index(np.split(vectors, 4), lambda *_: None))
    scores, places = faiss.deserialize_index(stored).search(vectors[::40], 1)
    assert stored.nbytes < vectors.nbytes / 4
    assert places.ravel().tolist() == list(range(0, 8000, 40))
    assert abs(scores - 1).max() < 0.02


def test_missing_stale_newer_and_damaged_embeddings_are_named(small, model):
    path = embeddings_path(small)
    with pytest.raises(SatirError, match=r"not there\. Run `satir terminology embed --terminology"):
        open_linker(small)
    embed(small, str(model))
    with pytest.raises(SatirError, match="of another version of the terminology"):
        open_linker(written(small.path, TERMS | {"T:6": (Kind.DRUG, "Quuxol")}))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("manifest.json", json.dumps({"format": "satir-embeddings", "version": 2}))
    with pytest.raises(SatirError, match="embeddings format 2, but this SatIR reads format 1"):
        open_linker(small)
    path.write_text("my notes")
    for use in (open_linker, lambda terminology: embed(terminology, str(model))):
        with pytest.raises(SatirError, match="not a SatIR embeddings file"):
            use(small)
    assert path.read_text() == "my notes"


def test_bad_requests_are_refused(small, model, tmp_path):
    with pytest.raises(SatirError, match="no such folder"):
        embed(small, str(tmp_path / "gone"))
    with pytest.raises(SatirError, match="not a usable transformer model"):
        embed(small, str(tmp_path))
    with pytest.raises(SatirError, match="above 0 and up to 1"):
        embed(small, str(model), 90)
    with FileLock(tmp_path / "small.embeddings.partial" / "lock"), pytest.raises(SatirError, match="another"):
        embed(small, str(model))


def test_without_the_extra_it_is_named(small, monkeypatch):
    monkeypatch.setattr(encoder, "find_spec", lambda name: None)
    with pytest.raises(SatirError, match="`linker` extra"):
        embed(small)
