import pytest
from hypothesis import given
from hypothesis import strategies as st

from ratcot.core.documents import View
from ratcot.core.labels import distinct_labels, match_label
from ratcot.core.text import split_lines, split_sentences, split_words
from tests.samples import document

PIECES = st.sampled_from(["Good", "l'acteur", ".", "!", " ", "\r\n", "\n\n", "😀", "é", "\xa0", "مرحبا", '"', "3.5"])
TEXTS = st.lists(PIECES | st.text(max_size=4), max_size=25).map("".join)


def cut(text, spans):
    return [text[start:end] for start, end in spans]


def squeezed(text):
    return "".join(text.split())


@given(TEXTS, st.sampled_from(["en", "fr", "xx"]))
def test_sentences_and_words_hold_every_visible_character_once_and_in_order(text, language):
    sentences = split_sentences(text, language)
    assert squeezed("".join(cut(text, sentences))) == squeezed(text)
    assert squeezed("".join(cut(text, split_lines(text)))) == squeezed(text)
    for start, end in sentences:
        for tokenized in (False, True):
            words = split_words(text, (start, end), tokenized=tokenized)
            assert squeezed("".join(cut(text, words))) == squeezed(text[start:end])
            assert start <= words[0][0] and words[-1][1] <= end


def test_offsets_count_code_points_and_leave_line_ends_out():
    assert split_sentences("Bad 😀 film.\r\nIt drags.\r\n\r\nNo.", "en") == [(0, 11), (13, 22), (26, 29)]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("A.\r\nB.\r\nC.", ["A.", "B.", "C."]),
        (
            "It opened. [It is run by the county (SC).] At noon it closed.",
            ["It opened.", "[It is run by the county (SC).]", "At noon it closed."],
        ),
        ("Title\n \nthe story", ["Title", "the story"]),
        ("It stars Mr.\nSmith as\nhimself.", ["It stars Mr.\nSmith as\nhimself."]),
    ],
)
def test_a_line_end_ends_a_sentence_only_where_one_can_end(text, sentences):
    assert cut(text, split_sentences(text, "en")) == sentences


@given(TEXTS.map(lambda text: text.replace("\r", "")), st.sampled_from(["\r\n", "\r"]))
def test_the_kind_of_line_end_makes_no_difference_to_sentences(text, line_end):
    other = text.replace("\n", line_end)
    assert [s.replace(line_end, "\n") for s in cut(other, split_sentences(other, "en"))] == cut(
        text, split_sentences(text, "en")
    )


@pytest.mark.parametrize(
    ("sentence", "words"),
    [
        ("Good!", ["Good", "!"]),
        ("Bien\xa0!", ["Bien", "!"]),
        ("L’acteur qu'on aime aujourd'hui", ["L’", "acteur", "qu'", "on", "aime", "aujourd'hui"]),
        ("It doesn't cost $3.50.", ["It", "doesn't", "cost", "$", "3.50", "."]),
        ("Bad 👩‍👩‍👧 film", ["Bad", "👩‍👩‍👧", "film"]),
        ("好电影", ["好", "电", "影"]),
    ],
)
def test_punctuation_and_elisions_are_words_of_their_own(sentence, words):
    assert cut(sentence, split_words(sentence, (0, len(sentence)))) == words


def test_given_sentences_are_kept_as_they_are_even_when_blank():
    view = View.from_sentences("en", [" One. Two. ", "", "One."])
    assert view.sentences() == [" One. Two. ", "", "One."]
    assert view.sentence_lengths.tolist() == [4, 1, 2]


def test_a_gold_span_marks_the_words_and_sentences_that_it_touches():
    review = document("a", ["Bad 😀 film", "Nice seats", "Go home"], rationale_spans=((8, 12), (23, 23)))
    assert review.gold_words().tolist() == [False, False, True, True, False, False, False]
    assert review.gold_sentences().tolist() == [True, True, False]


def test_labels_keep_their_first_spelling():
    assert distinct_labels(["Pos ", "pos", "1", "1.0", "10", "", "1.5"]) == ("Pos", "1", "10", "1.5")
    assert match_label(" POS", ["neg", "Pos"]) == "Pos"
    assert match_label("NE\u0301GATIF", ["négatif", "1"]) == "négatif"
