import csv
import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ratcot.core.errors import RatcotError
from ratcot.formats import decoding, delimited, native
from ratcot.formats.reading import read_records

CSV = 'id,text,label,source\n007,"Très bon, ce café. Go!",pos,web\nNA,"Bad\nfilm.",neg,\n'
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 9) | st.text(max_size=6),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["worker", "label", "rationale_sentences"]), inner)
    ),
    max_leaves=6,
)


def read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_records(tmp_path / name, "en")


@pytest.mark.parametrize(
    "content",
    [
        CSV.encode(),
        CSV.encode("utf-8-sig"),
        CSV.encode("utf-16"),
        CSV.encode("cp1252"),
        gzip.compress(CSV.encode()),
        ' ID ;Review;Label;source\r\n\r\n007;Très bon, ce café. Go!;pos;web\r\n;;;\r\nNA;"Bad\nfilm.";neg\r\n',
        'id\ttext\tlabel\tsource\r007\tTrès bon, ce café. Go!\tpos\tweb\rNA\t"Bad\nfilm."\tneg\t',
    ],
    ids=["utf-8", "byte-order mark", "utf-16", "windows-1252", "gzip", "semicolons", "tabs"],
)
def test_ordinary_forms_of_a_csv_file_read_alike(tmp_path, content):
    documents = [record.document for record in read(tmp_path, "reviews.csv", content)]
    assert [(d.id, d.source.sentences(), d.label, d.metadata) for d in documents] == [
        ("007", ["Très bon, ce café.", "Go!"], "pos", {"source": "web"}),
        ("NA", ["Bad\nfilm."], "neg", {}),
    ]


def test_csv_can_carry_a_rationale_and_a_translation(tmp_path):
    (record,) = read(tmp_path, "a.csv", 'text,rationale_sentences,translation\nGood. Go.,"1, 0",Bien. Allez-y.\n')
    assert (record.document.rationale_sentences, record.translation) == ((0, 1), ("Bien.", "Allez-y."))


def test_native_rows_tell_marked_none_from_not_asked(tmp_path):
    votes = [{"worker": 1, "label": 0, "rationale_sentences": []}, {"worker": "b", "label": "x"}, {"worker": "c"}]
    row = json.dumps({"sentences": ["A.", "B."], "annotations": votes})
    (record,) = read(tmp_path, "a.jsonl.gz", gzip.compress(row.encode()))
    assert record.document.source.text == "A.\nB."
    assert [(a.worker, a.label, a.rationale_sentences) for a in record.annotations] == [
        ("1", "0", ()),
        ("b", "x", None),
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"\x89PNG\r\n\x1a\n\0\0", "a.csv: it is not readable text"),
        ("a.csv", "text\nété à Noël".encode() + b"\xe9", "mixes encodings"),
        ("a.csv", "", "holds no documents"),
        ("a.csv", "name,score\na,1\n", "no column is named 'text'"),
        ("a.csv", "text,label\nGood, really,pos\n", "row 2: it has 3 cells under 2 columns"),
        ("a.csv", 'text,label\nok,pos\n"open,neg\nlost,pos\n', "row 3: its quotes do not pair up"),
        ("a.csv", "text,label\n,pos\n", "row 2: the text is empty"),
        ("a.csv", "text,Text\na,b\n", "two columns are named 'text'"),
        ("a.jsonl", '{"text": "a"}\n{"text": ', "line 2: it is not valid JSON"),
        ("a.jsonl", '{"text": "\\ud83d"}', "surrogate"),
        ("a.jsonl", '{"a":' * 100_000, "not valid JSON"),
        ("a.json", '[\n{"text": "A."}\n]', "line 1: it starts a JSON list"),
        ("a.jsonl", '{"body": "a"}', "neither 'text' nor 'sentences'"),
        ("a.jsonl", '{"text": "A.", "sentences": ["B."]}', "sentence 0 .* is not in 'text'"),
        ("a.jsonl", '{"text": "A.", "rationale_sentences": [1]}', "sentence 1 does not exist"),
        ("a.jsonl", '{"text": "A.", "rationale_spans": [[0, 3]]}', "not a span of the text's 2 characters"),
        ("a.jsonl", '{"text": "A.", "split": "holdout"}', "split 'holdout' is not one of"),
        ("a.jsonl.gz", gzip.compress(b'{"text": "A."}')[:-9], "gzip data is damaged"),
        ("a.tar.gz", b"not an archive", "not a readable tar or ZIP archive"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_is_refused_with_its_place_and_cause(tmp_path, name, content, message):
    with pytest.raises(RatcotError, match=message):
        read(tmp_path, name, content)


def test_a_file_that_unpacks_beyond_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "MOST_BYTES", 1000)
    with pytest.raises(RatcotError, match="unpacks to more than"):
        read(tmp_path, "a.csv.gz", gzip.compress(b"text\n" + b"a" * 2000))


@given(st.lists(st.text(min_size=1).filter(str.strip), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_any_text_that_a_csv_writer_writes_is_read_back_unchanged(texts, separator):
    file = io.StringIO(newline="")
    csv.writer(file, delimiter=separator).writerows([("id", "text"), *enumerate(texts)])
    assert [record.document.source.text for record in delimited.read(file.getvalue(), "a", "en")] == texts


@given(st.dictionaries(st.sampled_from(sorted(native.FIELDS)), JSON, max_size=3))
def test_any_row_is_either_refused_or_survives_being_written_and_read(fields):
    try:
        record = native.parse_row({"text": "One. Two."} | fields, "here", "en")
    except RatcotError as error:
        assert str(error).startswith("here: ")
        return
    if record.document:
        row = json.loads(json.dumps(native.to_row(record.document, record.annotations)))
        again = native.parse_row(row, "here", "en")
        assert json.loads(json.dumps(native.to_row(again.document, again.annotations))) == row
