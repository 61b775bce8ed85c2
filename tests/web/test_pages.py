import pytest
import streamlit
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from ratcot.core.people import Person
from ratcot.core.settings import TrainRequest
from ratcot.web import components, session
from ratcot.workspace import inviting
from ratcot.workspace.jobs import queue_job
from ratcot.workspace.studies import create_study
from tests.samples import ROOT
from tests.server import Server

PAGES = sorted(path.stem for path in (ROOT / "pages").glob("*.py"))


def test_a_direct_address_gives_each_role_only_its_own_pages(home, workspace, study, visit):
    create_study(workspace, "secret", ["a", "b"])
    with Server(home) as server:
        stranger = visit(f"{server.url}/documents")  # the very first request
        expect(stranger.get_by_role("heading", level=1)).to_have_text("You are not signed in")
        stranger.goto(server.link[:-3])
        expect(stranger.get_by_role("paragraph")).to_contain_text("This link is incomplete")
        annotator = visit(inviting.invite(workspace, study, "invited", server.url))
        for name in PAGES:
            for page, shown in ((stranger, "You are not signed in"), (annotator, "Annotating as invited")):
                page.goto(f"{server.url}/{name}?study=secret")
                expect(page.get_by_text(shown)).to_be_visible()
                expect(page.get_by_test_id("stSidebar")).to_have_count(0)
        stranger.close()
        annotator.goto("about:blank")
        server.kill()
        server.start()
        annotator.goto(f"{server.url}/monitor?study=secret")  # their sign-in outlives the server, and is first
        expect(annotator.get_by_text("Annotating as invited")).to_be_visible()


@pytest.mark.parametrize("name", PAGES)
@pytest.mark.parametrize("visitor", [None, Person("invited", "reviews")])
def test_each_page_checks_the_role_itself_so_it_is_safe_even_if_it_is_run_first(
    workspace, study, monkeypatch, name, visitor
):
    monkeypatch.setattr(session, "workspace", lambda: workspace)
    monkeypatch.setattr(session, "person", lambda: visitor)
    monkeypatch.setattr(components, "annotation_form", lambda *_: streamlit.text("The form"))
    page = AppTest.from_file(ROOT / "pages" / f"{name}.py", default_timeout=60).run()
    assert [element.value for element in page.main.children.values()] == (
        ["The form"] if visitor and name == "annotate" else []
    )


def test_empty_pages_say_how_to_fill_them_and_a_job_can_be_cancelled(home, workspace, study, visit):
    create_study(workspace, "empty", ["a", "b"])
    with Server(home) as server:
        page = visit(server.link)
        for name, hint, button, refusal in (
            ("annotate", "No document is waiting", None, None),
            ("explore", "no attention to show", None, None),
            ("compare", "nothing to compare", None, None),
            ("try_text", "no network to read", None, None),
            ("annotators", "No one is invited yet", None, None),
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
