import json

import pytest

from ratcot.core.errors import RatcotError
from ratcot.workspace.exporting import export_bytes, export_lines
from ratcot.workspace.importing import import_files, import_uploads
from ratcot.workspace.studies import all_studies, create_study
from tests.samples import MARKUP, write_rows

ROWS = [
    {
        "id": "007",
        "text": f"  {MARKUP}.\r\n\r\nSecond\u2028one. ",
        "label": "Good",
        "split": "val",
        "rationale_spans": [[2, 6]],
        "annotations": [
            {"worker": MARKUP, "label": "bad ", "rationale_sentences": []},
            {"worker": "w", "label": "good"},
        ],
        "shop": {"stars": 4},
    },
    {"id": "b", "sentences": ["it does n't", "work ."], "tokenized": True, "rationale_sentences": [1]},
    {"id": "b", "translation": ["ça ne", "work ."], "translator": "model@1", "translation_flags": [1]},
    {"id": "c", "text": "Ha. Ha.", "sentences": ["Ha."], "sentence_spans": [[4, 7]]},
]


def exported(workspace, study, what):
    return [json.loads(line) for line in export_bytes(workspace, study, what).decode().splitlines()]


def test_exported_documents_rebuild_the_study(workspace, study_from):
    first = study_from(ROWS)
    rows = exported(workspace, first, "documents")
    assert first.labels == ("bad", "Good")
    assert (rows[0]["text"], rows[0]["shop"]) == (ROWS[0]["text"], {"stars": 4})
    assert rows[1].items() >= (ROWS[1] | ROWS[2]).items() and rows[2].items() >= ROWS[3].items()
    assert exported(workspace, first, "annotations") == [
        {"document": "007", "worker": MARKUP, "label": "bad", "rationale_sentences": []},
        {"document": "007", "worker": "w", "label": "Good", "rationale_sentences": None},
    ]
    assert exported(workspace, study_from(rows, "again"), "documents") == rows


def test_importing_twice_doubles_nothing(workspace, tmp_path):
    path = write_rows(tmp_path / "rows.jsonl", ROWS)
    assert [str(import_files(workspace, "s", [path])) for _ in range(2)] == [
        "Created the study, with the labels 'bad', 'Good'. "
        "Added 3 documents (1 with a gold label), 1 translation and 2 annotations. Kept as metadata: 'shop'.",
        "Added 0 documents (0 with a gold label), 0 translations and 0 annotations. "
        "Already there: 3 documents. Kept as metadata: 'shop'.",
    ]


def test_translations_may_come_before_their_texts(workspace, study_from):
    study = study_from(ROWS[::-1])
    assert exported(workspace, study, "documents")[1]["translation"] == ["ça ne", "work ."]


def test_equal_texts_are_one_document_unless_their_ids_differ(workspace, study_from):
    rows = [{"text": "Same."}, {"text": "Same.", "label": "a"}, {"id": "x", "text": "Same.", "label": "b"}]
    assert [row["label"] for row in exported(workspace, study_from(rows), "documents")] == ["a", "b"]


def test_the_language_comes_from_the_option_else_the_rows_else_english(study_from):
    rows = [{"text": "Un.", "label": "a"}, {"text": "Deux.", "label": "b"}]
    assert study_from(rows, "plain").languages == ("en", "fr")
    assert study_from(rows, "option", language="FR").languages == ("fr", "en")
    assert study_from([rows[0], rows[1] | {"language": "fr"}], "rows").languages == ("fr", "en")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"text": "New.", "label": "god"}, "line 2: label 'god' is not one of bad, Good"),
        ({"id": "007", "text": "Other."}, "'007' is already there with a different text"),
        (ROWS[0] | {"label": "bad"}, "already has 'label' 'Good'"),
        ({"id": "b", "translation": ["un seul"]}, "has 1 sentence, and its source has 2"),
        ({"id": "lost", "translation": ["a"]}, "there is no document 'lost'"),
        ({"text": "Un.", "language": "fr"}, "its language is 'fr', but the study's is 'en'"),
        (
            {"id": "b", "annotations": [{"worker": "w", "label": "bad", "rationale_sentences": [2]}]},
            "by 'w': sentence 2",
        ),
    ],
)
def test_one_bad_row_refuses_the_whole_import(workspace, study_from, row, message):
    study = study_from(ROWS)
    before = export_bytes(workspace, study, "documents")
    with pytest.raises(RatcotError, match=message):
        study_from([{"text": "A sound row."}, row])
    assert export_bytes(workspace, study, "documents") == before


def test_one_label_makes_no_study_unless_the_others_are_named(workspace, study_from):
    rows = [{"text": "A.", "label": "good"}, {"text": "B.", "label": "Good"}]
    with pytest.raises(RatcotError, match=r"only one label, 'good'.*--labels"):
        study_from(rows)
    assert all_studies(workspace) == []
    assert study_from(rows, labels=["good", "bad"]).labels == ("good", "bad")


def test_an_uploads_name_never_chooses_where_it_is_written(workspace, tmp_path):
    study, outside = create_study(workspace, "s", ["a", "b"]), tmp_path / "outside.csv"
    assert import_uploads(workspace, study, [(str(outside), b"text\nOne.\n"), ("..", b"text\nTwo.\n")]).documents == 2
    assert not outside.exists()


@pytest.mark.parametrize("name", ["", "a/b", "..", "a\nb", "x" * 101])
def test_a_study_name_that_cannot_be_in_an_address_is_refused(workspace, name):
    with pytest.raises(RatcotError, match="name"):
        create_study(workspace, name, ["a", "b"])


@pytest.mark.parametrize(("what", "remedy"), [("consensus", "ratcot infer"), ("predictions", "ratcot train")])
def test_a_result_that_does_not_exist_yet_says_how_to_get_it(workspace, study, what, remedy):
    with pytest.raises(RatcotError, match=remedy):
        next(export_lines(workspace, study, what))


def test_a_csv_export_keeps_a_formula_as_text(workspace, study_from):
    study = study_from([{"id": "a", "text": "A.", "annotations": [{"worker": "=1+1", "label": "x"}]}], labels="xy")
    assert export_bytes(workspace, study, "annotations", "csv").splitlines()[1].startswith(b"a,'=1+1,x,")
