import io
import pickle
from pathlib import Path

import pytest

from satir.errors import SatirError
from satir.terminology import Kind, Terminology
from satir.terminology.base import Base
from satir.terminology.writer import Writer
from snomed.draft import Draft, Rank
from snomed.mesh import _DataOnly
from snomed.wheels import Wheels


def test_a_draft_settles_shared_terms_and_cycles(tmp_path):
    draft = Draft(Writer("invented"))
    for name in ("pox", "blue pox", "red pox"):
        draft.add(name, name, Kind.CONDITION)
        draft.name(name, ["spots"], Rank.SYNONYM)
    for name in ("blue pox", "red pox"):
        draft.name(name, ["painted pox", "Fever, Spotted" if name == "red pox" else "BP"], Rank.SYNONYM)
        draft.is_a(name, "pox")
    draft.is_a("pox", "red pox")
    draft.finish()
    draft.writer.write(tmp_path / "file")
    built = Terminology(Base(tmp_path / "file"))
    phrases = ("spots", "spotted fever", "painted pox", "BP")
    assert [built.lookup(phrase) for phrase in phrases] == [("pox",), ("red pox",), (), ()]
    assert (built.ancestors("pox"), built.broader("pox")["red pox"]) == ({"pox"}, 1)


def test_a_source_pickle_may_hold_only_data():
    with pytest.raises(pickle.UnpicklingError, match="not plain data"):
        _DataOnly(io.BytesIO(pickle.dumps(Path("anything")))).load()


def test_a_changed_wheel_is_refused(tmp_path):
    (tmp_path / "cellxgene_ontology_guide-1.11.1-py3-none-any.whl").write_text("something else")
    with pytest.raises(SatirError, match="SHA-256"):
        Wheels(tmp_path)
