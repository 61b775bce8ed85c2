"""Links, sign-ins and who may reach which study."""

from urllib.parse import urlsplit

from ratcot.core.errors import NotAllowed, NotSignedIn, RatcotError
from ratcot.core.study import RESEARCHER, Person, Study, checked_name
from ratcot.store import annotations, studies, tokens
from ratcot.store.database import Workspace

_DAY = 24 * 3600
SIGN_IN_SECONDS = 365 * _DAY
_RESEARCHER_LINK_SECONDS = 7 * _DAY  # it lands in terminals and logs, and every start prints a new one


def researcher_link(workspace: Workspace, base_url: str) -> str:
    return _join_address(base_url) + tokens.issue(workspace, "link", None, _RESEARCHER_LINK_SECONDS)


def invite(workspace: Workspace, study: Study, name: str, base_url: str) -> str:
    """A personal link. Inviting a known name again gives another link for the same annotator."""
    name, address = checked_name(name, "annotator"), _join_address(base_url)
    if name == RESEARCHER:
        raise RatcotError(f"The name {name!r} is kept for the researcher's own annotations. Choose another.")
    with workspace.writing():
        return address + tokens.issue(workspace, "link", annotations.annotator_key(workspace, study, name), None)


def sign_in(workspace: Workspace, link_token: str) -> str:
    """Trade a link's secret for a cookie's."""
    found = tokens.holder(workspace, "link", link_token)
    if found is None:
        raise NotSignedIn("This link is incomplete, unknown or expired. Ask the researcher for a new one.")
    return tokens.issue(workspace, "sign-in", found[1], SIGN_IN_SECONDS)


def signed_in(workspace: Workspace, cookie: str | None) -> Person | None:
    found = tokens.holder(workspace, "sign-in", cookie) if cookie else None
    return found[0] if found else None


def study_for(workspace: Workspace, person: Person, name: str) -> Study:
    """An annotator cannot tell another study from one that does not exist."""
    study = studies.find(workspace, name) if person.study in (None, name) else None
    if study is None:
        raise NotAllowed("You have no access to this study. Open the link that you were given for it.")
    return study


def _join_address(base_url: str) -> str:
    try:
        parts = urlsplit(base_url.strip())
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.netloc or parts.path.strip("/") or parts.query:
        raise RatcotError(f"{base_url!r} is not a server's address. Give one like http://localhost:8501.")
    return f"{parts.scheme}://{parts.netloc}/join?token="
