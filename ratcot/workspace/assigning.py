"""Decides what comes next for an annotator: consent, practice, a document, a wait, or the end."""

import random
import time
from dataclasses import replace

from ratcot.core.people import Annotator, Person
from ratcot.core.study import Study
from ratcot.store import annotators, documents, offers, practice, queue, reserved
from ratcot.store.database import Workspace
from ratcot.store.offers import Offer
from ratcot.workspace.steps import Form, PracticePlace, Stage, Step, Task

_PROLIFIC_COMPLETION = "https://app.prolific.com/submissions/complete?cc="


def annotator_of(workspace: Workspace, study: Study, person: Person) -> Annotator:
    """A researcher becomes an annotator of a study by annotating in it. Call it while writing."""
    return annotators.find_or_add(workspace, study, person.name, "researcher" if person.is_researcher else "personal")


def browser_key(workspace: Workspace, study: Study, person: Person) -> str:
    """What their drafts and unsent answers are kept under, in a browser that others may use too."""
    with workspace.writing():
        return annotator_of(workspace, study, person).uid


def next_step(workspace: Workspace, study: Study, person: Person) -> Step:
    with workspace.writing():
        annotator = annotator_of(workspace, study, person)
        stage = stage_of(workspace, study, annotator)
        step = Step(None, annotator.annotations, stage, Form.of(study).version, quota_of(study, annotator))
        if stage == "practice":
            step = _with_practice(workspace, study, annotator, step, translated=person.translated)
        elif stage == "annotate":
            step = _with_document(workspace, study, annotator, step, translated=person.translated)
        if step.stage == "finished" and not annotator.finished:
            annotators.change(workspace, annotator, finished=time.time())
            offers.drop_held(workspace, annotator.key)
        code = completion_code(study, step.stage) if annotator.origin != "researcher" else None
        redirect = _PROLIFIC_COMPLETION + code if code and annotator.origin == "prolific" else None
        return replace(step, code=code, redirect=redirect)


def stage_of(workspace: Workspace, study: Study, annotator: Annotator) -> Stage:
    """`annotate` if nothing stands between them and the queue. Researchers skip consent and practice."""
    rules, quota, invited = study.rules, quota_of(study, annotator), annotator.origin != "researcher"
    if annotator.excluded:
        return "excluded"
    if annotator.origin == "prolific" and annotator.finished:  # their submission is complete, and pays for no more
        return "finished"
    if quota is not None and annotator.annotations >= quota:
        return "finished"
    if rules.practice_size and annotator.practice == "failed":
        return "failed"
    if rules.state == "closed":
        return "finished" if annotator.annotations else "closed"
    if rules.state == "paused":
        return "paused"
    if invited and rules.consent and not annotator.consented:
        return "declined" if annotator.declined else "consent"
    if invited and annotator.practice != "passed" and practice_due(workspace, study, annotator):
        return "practice"
    return "annotate"


def quota_of(study: Study, annotator: Annotator) -> int | None:
    return annotator.quota or (None if annotator.origin == "researcher" else study.rules.quota)


def completion_code(study: Study, stage: str) -> str | None:
    rules = study.rules
    codes = {"finished": rules.completion_code, "failed": rules.failed_code, "declined": rules.declined_code}
    return codes.get(stage) or None


def practice_due(workspace: Workspace, study: Study, annotator: Annotator) -> tuple[str, PracticePlace] | None:
    """The id of their next practice document. The second try goes on through the list, and then wraps around."""
    ids = reserved.ids(workspace, study, "practice") if study.rules.practice_size else []
    if not ids:
        return None
    size, attempt = min(study.rules.practice_size, len(ids)), 1 if annotator.practice == "first try" else 2
    answered = min(practice.score(workspace, annotator)[0], size - 1)  # the round may have been shortened since
    return ids[((attempt - 1) * size + answered) % len(ids)], PracticePlace(attempt, answered + 1, size)


def practice_id(place: PracticePlace) -> str:
    return f"practice-{place.attempt}-{place.number}"


def task_of(workspace: Workspace, study: Study, offer: Offer, *, translated: bool) -> Task:
    document = documents.find(workspace, study, offer.id)
    assert document is not None
    return Task.showing(document, offer.handle if study.rules.ids_are_hidden else offer.id, translated=translated)


def _with_practice(workspace: Workspace, study: Study, annotator: Annotator, step: Step, *, translated: bool) -> Step:
    due = practice_due(workspace, study, annotator)
    document = due and documents.find(workspace, study, due[0])
    assert due and document
    if translated and not document.translation:
        return replace(step, stage="translating")
    return replace(step, document=Task.showing(document, practice_id(due[1]), translated=translated), practice=due[1])


def _with_document(workspace: Workspace, study: Study, annotator: Annotator, step: Step, *, translated: bool) -> Step:
    offers.expire_leases(workspace)
    held = offers.held(workspace, annotator.key)
    if held and (held.leased or held.is_check or queue.has_room(workspace, study, held.document)):
        document, is_check = held.document, held.is_check
    else:
        if held:
            offers.drop_held(workspace, annotator.key)
        picked = queue.pick(workspace, study, annotator.key, translated=translated)
        if picked is None:
            waits = translated and queue.awaits_translation(workspace, study)
            return replace(step, stage="translating" if waits else "finished" if annotator.annotations else "empty")
        check = _due_check(workspace, study, annotator, translated=translated)
        document, is_check = check or picked, check is not None
    offer = offers.hold(workspace, annotator.key, document, 60 * study.rules.lease_minutes, is_check=is_check)
    return replace(step, document=task_of(workspace, study, offer, translated=translated))


def _due_check(workspace: Workspace, study: Study, annotator: Annotator, *, translated: bool) -> int | None:
    """One check falls at a random place in every 1 / rate documents, so that counting does not find them."""
    rate = study.rules.check_rate
    if not rate:
        return None
    checks = offers.checks_answered(workspace, annotator.key)
    place = (checks + random.Random(f"{annotator.seed} {checks}").random()) / rate
    if annotator.annotations + 1 <= place:
        return None
    return reserved.pick_check(workspace, study, annotator.key, translated=translated)
