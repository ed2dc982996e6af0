import json

from benchmarks.collection import open_collection
from benchmarks.measures import quality


def test_trialgpts_layout(tmp_path):
    trial = {
        "brief_title": "Asthma",
        "inclusion_criteria": "inclusion criteria: \n\n Asthma",
        "exclusion_criteria": "",
    }
    (tmp_path / "corpus.jsonl").write_text(
        json.dumps({"_id": "T1", "title": "Asthma", "text": "", "metadata": trial})
    )
    (tmp_path / "queries.jsonl").write_text(json.dumps({"_id": "p1", "text": "A man with asthma."}))
    (tmp_path / "qrels").mkdir()
    (tmp_path / "qrels" / "test.tsv").write_text("query-id\tcorpus-id\tscore\np1\tT1\t2\n")
    collection = open_collection(tmp_path)
    assert [each.id for each in (*collection.trials(), *collection.patients)] == ["T1", "p1"]
    assert collection.labels == {"p1": {"T1": 2}}


def test_an_empty_list_scores_nothing_and_a_patient_with_no_eligible_trial_is_left_out():
    labels = {"found": {"a": 2, "b": 1}, "missed": {"a": 2}, "none eligible": {"a": 1}}
    figures = quality({"found": {"b": 2.0, "a": 1.0}, "none eligible": {"a": 1.0}}, labels)
    assert (figures["recall@25"], figures["rr"]) == (0.5, 0.25)
