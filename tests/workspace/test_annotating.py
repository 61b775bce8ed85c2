import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from ratcot.core.errors import NotSignedIn, RatcotError
from ratcot.core.study import Person
from ratcot.store import annotations
from ratcot.workspace import access
from ratcot.workspace.annotating import next_document, submit
from ratcot.workspace.studies import configure_study

FIRST, SECOND = Person("first", "reviews"), Person("second", "reviews")


def answer(document, submission_id="1", label="positive"):
    return {"submission_id": submission_id, "document": document, "label": label, "rationale_sentences": [1, 0]}


def test_a_repeated_submission_changes_nothing_and_a_new_one_is_a_revision(workspace, study):
    document = next_document(workspace, study, FIRST).document.id
    after = submit(workspace, study, FIRST, answer(document))
    assert submit(workspace, study, FIRST, answer(document, label="negative")) == after
    assert [(a.label, a.rationale_sentences) for a in annotations.current(workspace, study)] == [("positive", (0, 1))]
    assert submit(workspace, study, FIRST, answer(document, "2", "negative")).done == 1
    assert [a.label for a in annotations.current(workspace, study)] == ["negative"]
    assert workspace.value("SELECT count(*) FROM annotations") == 2


def test_racing_annotators_give_every_document_exactly_its_number_of_answers(workspace, study):
    def work(number):
        person = Person(f"worker {number}", study.name)
        step = next_document(workspace, study, person)
        while step.document:
            step = submit(workspace, study, person, answer(step.document.id, str(step.done)))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))
    assert list(Counter(a.document for a in annotations.current(workspace, study)).values()) == [3] * 20
    assert workspace.value("SELECT count(*) FROM annotations") == 60


def test_a_lease_holds_a_document_until_it_expires_and_a_late_answer_is_kept(workspace, study, monkeypatch):
    study = configure_study(workspace, study, annotations_per_document=1)
    held = next_document(workspace, study, FIRST).document
    assert next_document(workspace, study, SECOND).document != held
    assert next_document(workspace, study, FIRST).document == held
    later = time.time() + 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert next_document(workspace, study, Person("third", study.name)).document == held
    assert submit(workspace, study, FIRST, answer(held.id)).done == 1


def test_secrets_are_stored_hashed_and_a_link_is_no_cookie(workspace, study):
    token = access.invite(workspace, study, " first ", "https://example.org/").removeprefix(
        "https://example.org/join?token="
    )
    cookie = access.sign_in(workspace, token)
    assert access.signed_in(workspace, cookie) == FIRST
    assert access.signed_in(workspace, token) is None
    stored = "".join(workspace.db.iterdump())
    assert token not in stored and cookie not in stored


def test_the_researchers_link_expires(workspace, monkeypatch):
    token = access.researcher_link(workspace, "http://localhost").partition("=")[2]
    assert access.signed_in(workspace, access.sign_in(workspace, token)).is_researcher
    later = time.time() + 8 * 24 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    with pytest.raises(NotSignedIn):
        access.sign_in(workspace, token)


@pytest.mark.parametrize(
    ("name", "address", "message"),
    [
        ("researcher", "http://localhost", "is kept"),
        (" ", "http://localhost", "a name"),
        ("a", "localhost:1", "address"),
    ],
)
def test_a_bad_invitation_adds_no_one(workspace, study, name, address, message):
    with pytest.raises(RatcotError, match=message):
        access.invite(workspace, study, name, address)
    assert annotations.annotators(workspace, study) == []
