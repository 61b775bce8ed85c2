import gzip
import io
import json
import lzma
from datetime import datetime

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlwt

from ratcot.core.errors import RatcotError
from tests.formats.files import lines, saved, workbook, zipped

CSV = 'id,text,label,source\n007,"Très bon, ce café. Go!",1,web\nNA,"Bad\nfilm.",0,\n'
CELLS = [["id", "text", "label", "source"], ["007", "Très bon, ce café. Go!", 1, "web"], ["NA", "Bad\nfilm.", 0]]
ROWS = [dict(zip(CELLS[0], cells, strict=False)) for cells in CELLS[1:]]
FRAME = pd.DataFrame(ROWS).astype({"label": float})


def old_workbook():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Reviews")
    for row, cells in enumerate(CELLS):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    return saved(book)


FORMS = {
    "clean.csv": CSV,
    "marked.csv": CSV.encode("utf-8-sig"),
    "utf-16.csv": CSV.encode("utf-16"),
    "unmarked-utf-16.csv": CSV.encode("utf-16-be"),
    "windows.csv": CSV.encode("cp1252"),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "packed.csv.xz": lzma.compress(CSV.encode()),
    "packed.zip": zipped(
        {"a/b.csv": CSV, "__MACOSX/a/._b.csv": b"\0\5", "a/README.md": "About.", "a/info.json": {"version": 1}}
    ),
    "no-suffix": CSV,
    "declared.csv": "sep=,\n" + CSV,
    "titled.csv": "Reviews\nExported in May, by hand\n\n" + CSV,
    "joined.csv": CSV.replace("\nNA", "\n\ufeffid,text,label,source\nNA"),
    "padded.csv": 'id, text, label, source\n007, "Très bon, ce café. Go!", 1, web\nNA, "Bad\nfilm.", 0\n',
    "semicolons.csv": "; ID ;Avis;;Étiquette;source\r\n\r\n"
    ';007 ;Très bon, ce café. Go!;; 1;web\r\n;;;\r\n;NA;"Bad\nfilm.";;0\r\n',
    "tabs.tsv": 'id\ttext\tlabel\tsource\r007\tTrès bon, ce café. Go!\t1\tweb\rNA\t"Bad\nfilm."\t0\t',
    "unicode-text.txt": FRAME.astype({"label": int}).to_csv(sep="\t", index=False).encode("utf-16"),
    "book.xlsx": workbook(
        {"Notes": [["Collected in May."]], "Reviews": [["Reviews"], [], *([None, *r] for r in CELLS)]}
    ),
    "old.xls": old_workbook(),
    "frame.parquet": FRAME.set_axis([7, 3]).to_parquet(),
    "lines.jsonl": lines(*ROWS),
    "lines.json": "\ufeff" + lines(*ROWS).replace("\n", "\r\n\r\n"),
    "list.json": json.dumps(ROWS, indent=1),
    "list.jsonl": ROWS,
    "indented.jsonl": "\n".join(json.dumps(row, indent=1) for row in ROWS),
    "wrapped.json": {"version": 2, "data": ROWS},
    "by-id.json": {row["id"]: {name: row[name] for name in row if name != "id"} for row in ROWS},
    **{f"pandas-{shape}.json": FRAME.to_json(orient=shape) for shape in ("columns", "split", "records")},
}


@pytest.mark.parametrize("name", FORMS)
def test_every_ordinary_form_of_a_table_gives_the_same_documents(load, name):
    assert load({name: FORMS[name]}).fields("id", "sentences", "label", "source") == [
        ("007", ["Très bon, ce café.", "Go!"], "1", "web"),
        ("NA", ["Bad\nfilm."], "0", None),
    ]


def test_ids_and_texts_stay_strings_and_labels_keep_their_first_spelling(load):
    result = load({"a.csv": "id,text,label\n1.0,1e5,Good\n1,null, good \nTRUE,0012,1.0\nnan,None,1\n"})
    assert result.fields("id", "text", "label") == [
        ("1.0", "1e5", "Good"),
        ("1", "null", "Good"),
        ("TRUE", "0012", "1.0"),
        ("nan", "None", "1.0"),
    ]


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ('text\nGood, really\n"Fine" I said; go\n', ["Good, really", '"Fine" I said; go']),
        ('text\tlabel\n"Great\ta\nfilm"\tb\n', ['"Great', 'film"']),
        ('text\tlabel\n"No," he said.\ta\n', ['"No," he said.']),
        ("Ref;What they wrote;Stars\n1;It was a lovely film;5\n", ["It was a lovely film"]),
        ("Opinions\nIt was long, and dull\n", ["It was long, and dull"]),
        ("Document\nReview,Why?,Why?\nGood.,x,y\n", ["Good."]),
        ("text,category\nGood.,books\n", ["Good."]),
        ("text\n«\xa0Un café\xa0» ÉTÉ\xa0!\n".encode("cp1252"), ["«\xa0Un café\xa0» ÉTÉ\xa0!"]),
        ("title,comment,review\nA,Thanks,It was a lovely film\n", ["It was a lovely film"]),
    ],
)
def test_the_text_is_found_and_kept_whole(load, content, texts):
    assert [row["text"] for row in load({"a.csv": content}, labels="ab").rows] == texts


def test_the_report_names_what_was_guessed_or_passed_over(load):
    notices = load({"a.csv": "Survey\nReview,Sentiment\nDéjà vu.,a\nDéjà vu.,a\nNo.,b\n".encode("cp1252")}).notices
    for said in (
        "read as Windows-1252",
        "above the header",
        "'Review' as text, 'Sentiment' as label",
        "more than once",
    ):
        assert said in notices


def test_choices_overrule_guesses(load):
    files = {"a.csv": "id,text,label,Summary,Stars\n1,Long one.,x,Short.,5\n2,Other.,y,Brief.,1\n"}
    result = load(files, columns={"text": "summary", "label": "Stars", "id": ""})
    assert result.fields("text", "label", "label (column)", "id (column)") == [
        ("Short.", "5", "x", "1"),
        ("Brief.", "1", "y", "2"),
    ]
    with pytest.raises(RatcotError, match=r"No file has a column 'Score'.*'Stars'"):
        load(files, columns={"label": "Score"})


def test_a_file_with_no_header_loses_no_row(load):
    files = {"a.tsv": "It was a lovely film.\t1\nIt dragged on and on.\t0\n"}
    with pytest.raises(RatcotError, match="--no-header"):
        load(files)
    result = load(files, header=False, columns={"label": "column 2"})
    assert result.fields("text", "label") == [("It was a lovely film.", "1"), ("It dragged on and on.", "0")]


@pytest.mark.parametrize("encoding", ["mac_roman", "cp850", "cp1251"])
def test_another_old_encoding_is_refused_until_it_is_named(load, encoding):
    text = "Хороший фильм." if encoding == "cp1251" else "Un très bon café, préféré."
    files = {"a.csv": f'text\n"{text}"\n'.encode(encoding)}
    with pytest.raises(RatcotError, match="--encoding"):
        load(files, labels="ab")
    assert load(files, labels="ab", encoding=encoding).fields("text") == [(text,)]


def test_two_columns_form_a_pair_with_its_french(load):
    header = "premise,hypothesis,premise_fr,hypothesis_fr,gold_label\n"
    result = load({"a.csv": header + "It rains. Hard.,It is wet.,Il pleut. Fort.,C'est mouillé.,a\n"}, labels="ab")
    assert result.fields("sentences", "translation", "label") == [
        (["It rains. Hard.", "It is wet."], ["Il pleut. Fort.", "C'est mouillé."], "a")
    ]


def test_french_that_does_not_match_is_named_and_can_be_corrected(load):
    table = "id,English,Français\na,Good. Go.,Bien. Allez-y.\nb,Bad. Stay.,Nul et restez.\nc,Fine.,Bon. Oui.\n"
    result = load({"a.csv": table}, "french", labels="ab")
    assert result.fields("translation") == [(["Bien.", "Allez-y."],), (None,), (["Bon. Oui."],)]
    assert result.report.mismatched == 1 and "one to one, left out (1): 'b'." in result.notices
    assert load({"b.csv": "id,fr\nb,Nul. Restez.\n"}, "french").rows[1]["translation"] == ["Nul.", "Restez."]


def test_a_gold_rationale_may_be_numbers_a_list_from_pandas_or_a_quote(load):
    assert load({"a.csv": 'text,rationale_sentences\nGood. Go.,"1, 0"\n'}, labels="ab").rows[0][
        "rationale_sentences"
    ] == [0, 1]
    frame = pd.DataFrame({"sentences": [["It's on.", "Go"]], "rationale_spans": [[(0, 4)]]})
    assert load({"a.csv": frame.to_csv(index=False)}, labels="ab").fields("sentences", "rationale_spans") == [
        (["It's on.", "Go"], [[0, 4]])
    ]
    assert load({"a.csv": "text,rationale\nGood. Go on.,Go on\n"}, labels="ab").rows[0]["rationale_spans"] == [[6, 11]]
    assert (
        load({"a.csv": "text,rationale\nGood.,Since it praises\n"}, labels="ab").rows[0]["rationale"]
        == "Since it praises"
    )


def test_a_workbook_is_read_as_it_is_shown(load):
    def change(book):
        book["A"]["A2"].number_format = "000"
        book["A"].merge_cells("C2:C3")
        book["Hidden"].sheet_state = "hidden"

    rows = [
        ["id", "text", "label", "day"],
        [7, "=1+1 is no sum", True, datetime(2024, 2, 1)],
        [8.0, "One._x000D_\nTwo."],
    ]
    files = {
        "a.xlsx": workbook(
            {"A": rows, "B": [["text", "label"], [12.5, "false"]], "Hidden": [["text"], ["No."]]}, change
        )
    }
    result = load(files)
    assert result.fields("text", "label", "day") == [
        ("=1+1 is no sum", "true", "2024-02-01"),
        ("One.\r\nTwo.", "true", None),
        ("12.5", "false", None),
    ]
    assert result.fields("id")[:2] == [("007",), ("8",)]
    assert load(files, sheet="B", labels=["true", "false"]).fields("text") == [("12.5",)]


def test_a_hugging_face_label_gets_its_name(load):
    features = {"info": {"features": {"label": {"_type": "ClassLabel", "names": ["neg", "pos"]}}}}
    table, file = (
        pa.table({"text": ["A.", "B.", "C."], "label": [1, 0, -1]}, metadata={"huggingface": json.dumps(features)}),
        io.BytesIO(),
    )
    pq.write_table(table, file)
    assert load({"a.parquet": file.getvalue()}).fields("label") == [("pos",), ("neg",), (None,)]


def test_offsets_may_be_written_with_a_point_or_in_quotes(load):
    row = {"text": "One. Two.", "rationale_spans": [[0.0, "4"]], "rationale_sentences": [1.0]}
    assert load({"a.jsonl": row}, labels="ab").fields("rationale_spans", "rationale_sentences") == [([[0, 4]], [1])]


def test_json_rows_may_differ_in_their_fields(load):
    rows = [{"text": f"Text {n}."} for n in range(300)] + [{"Text": "Late.", "Label": "a", "stars": 4}]
    assert load({"a.jsonl": lines(*rows)}, labels="ab").fields("text", "label", "stars")[-1] == ("Late.", "a", 4)
    splits = load({"a.json": {"train": [{"text": "A."}], "dev": [{"text": "B."}]}}, labels="ab")
    assert splits.fields("text", "split") == [("A.", "train"), ("B.", "val")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"\x89PNG\r\n\x1a\n\0\0", "a.csv: it is not readable text"),
        ("a.csv", "text\nété à Noël".encode() + b"\xe9", "mixes encodings: line 2"),
        ("a.csv", "", "holds no documents"),
        ("a.csv", "text,label\n", "holds no documents"),
        ("a.csv", "name,score\na,1\n", "no column is named 'text'"),
        ("a.csv", "q,r\nIt was a lovely film,It dragged on and on\n", "none clearly holds the texts"),
        ("a.csv", "text,label\nGood, really,a\n", "row 2: it has 3 cells under 2 columns"),
        ("a.csv", 'text,label\nok,a\n"open,b\nlost,a\n', "row 3: its quotes do not pair up"),
        ("a.csv", "Loved it,a\nIt was long and dull,b\nIt was short and fun,a\n", "--no-header"),
        ("a.csv", "text\n日本語の映画\n".encode("shift_jis"), "--encoding"),
        ("a.csv", "text,label\n,a\n", "row 2: the text is empty"),
        ("a.csv", "text,Text\na,b\n", "two columns are named 'text'"),
        ("a.csv", "premise,hypothesis\nA.,\n", "one text of the pair is empty"),
        ("a.jsonl", '{"text": "a"}\n{"text": ', "line 2: it is not valid JSON"),
        ("a.json", '[\n{"text": "A."},\n{"text" "B."}]', "not valid JSON at line 3"),
        ("a.json", '[{"text": "A."}', "not valid JSON"),
        ("a.json", '{"a": [{"text": "A."}], "b": [{"text": "B."}]}', "several lists"),
        ("a.jsonl", '{"text": "\\ud83d"}', "surrogate"),
        ("a.jsonl", '{"text": "A.", "label": "a", "label": "b"}', "gives 'label' twice"),
        ("a.jsonl", '{"text": "A.", "label": ["a", "b"]}', "'label' holds several values"),
        ("a.jsonl", '{"text": "A.", "sentences": ["B."]}', "sentence 0 .* is not in 'text'"),
        ("a.jsonl", '{"text": "A.", "rationale_sentences": [1]}', "sentence 1 does not exist"),
        ("a.jsonl", '{"text": "A.", "rationale_spans": [[0, 3]]}', "not a span of the text's 2 characters"),
        ("a.jsonl", '{"text": "A.", "split": "holdout"}', "split 'holdout' is not one of"),
        ("a.jsonl.gz", gzip.compress(b'{"text": "A."}')[:-9], "gzip data is damaged"),
        ("a.tar.gz", b"not an archive", "not a readable tar or ZIP archive"),
        ("a.xlsx", workbook({"A": CELLS})[:-50], "not a readable Excel workbook"),
        ("a.parquet", FRAME.to_parquet()[:-9], "not a readable Parquet file"),
        ("a.ods", b"PK\3\4", "Save it as .xlsx or CSV"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_is_refused_with_its_place_and_cause(load, name, content, message):
    with pytest.raises(RatcotError, match=message):
        load({name: content}, labels="ab")
