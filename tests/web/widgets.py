"""Working Streamlit's widgets in a browser."""

from playwright.sync_api import TimeoutError as Timeout
from playwright.sync_api import expect

_TRIES = 8


def choose(page, label, option, exact=False):
    """A list closes when the page moves under it, as it does while charts are drawn, so it is opened again."""
    for tries_left in reversed(range(_TRIES)):
        expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
        page.get_by_role("combobox", name=label).click()
        try:
            page.get_by_role("option", name=option, exact=exact).first.click(timeout=10_000)
        except Timeout:
            if not tries_left:
                raise
        else:
            return
