from playwright.sync_api import expect

from ratcot.core.settings import TrainRequest
from ratcot.store import annotations
from ratcot.workspace import access
from ratcot.workspace.jobs import queue_job
from ratcot.workspace.studies import configure_study, create_study
from tests.samples import MARKUP, ROOT
from tests.server import Server

PAGES = sorted(path.stem for path in (ROOT / "pages").glob("*.py"))


def test_a_direct_address_gives_each_role_only_its_own_pages(home, workspace, study, visit):
    create_study(workspace, "secret", ["a", "b"])
    with Server(home) as server:
        stranger = visit(f"{server.url}/documents")  # the very first request
        expect(stranger.get_by_role("heading", level=1)).to_have_text("You are not signed in")
        stranger.goto(server.link[:-3])
        expect(stranger.get_by_role("paragraph")).to_contain_text("This link is incomplete")
        annotator = visit(access.invite(workspace, study, "invited", server.url))
        for name in PAGES:
            for page, shown in ((stranger, "You are not signed in"), (annotator, "Annotating as invited")):
                page.goto(f"{server.url}/{name}?study=secret")
                expect(page.get_by_text(shown)).to_be_visible()
                expect(page.get_by_test_id("stSidebar")).to_have_count(0)


def test_empty_pages_say_how_to_fill_them_and_a_job_can_be_cancelled(home, workspace, study, visit):
    create_study(workspace, "empty", ["a", "b"])
    with Server(home) as server:
        page = visit(server.link)
        for name, hint, button, refusal in (
            ("annotate", "No document is waiting", None, None),
            ("explore", "no attention to show", None, None),
            ("jobs", "no jobs yet", None, None),
            ("crowd", "no consensus yet", "Infer consensus", "no annotations yet"),
            ("train", "no run yet", "Start training", "No document has a gold label"),
        ):
            page.goto(f"{server.url}/{name}?study=empty")
            expect(page.get_by_text(hint)).to_be_visible()
            if button:
                page.get_by_role("button", name=button).click()
                expect(page.get_by_text(refusal)).to_be_visible()

        queue_job(workspace, study, TrainRequest(labelled=1, seeds=1000))
        page.goto(f"{server.url}/jobs?study=reviews")
        page.get_by_role("button", name="Cancel").click()
        expect(page.get_by_text("Cancelled")).to_be_visible()


def test_an_answer_given_while_the_server_is_dead_arrives_once_and_markup_stays_text(
    home, workspace, study_from, visit
):
    study = configure_study(workspace, study_from([{"sentences": [MARKUP, "Two."]}], labels=[MARKUP, "b"]), MARKUP)
    with Server(home) as server:
        page = visit(access.invite(workspace, study, MARKUP, server.url))
        expect(page.locator(".annotate").get_by_text(MARKUP, exact=True)).to_have_count(4)
        page.get_by_role("checkbox").last.click()
        server.process.kill()
        server.process.wait()
        page.get_by_role("dialog").get_by_role("button", name="Close").click()  # Streamlit's own "Connection error"
        page.get_by_role("radio").first.check()
        page.keyboard.press("Enter")
        expect(page.get_by_text("Not saved yet")).to_be_visible()
        server.start()
        expect(page.get_by_text("No document is waiting")).to_be_visible()
        assert page.evaluate("window.hacked") is None
    assert [(a.label, a.rationale_sentences) for a in annotations.current(workspace, study)] == [(MARKUP, (1,))]
    assert annotations.last_key(workspace) == 1
