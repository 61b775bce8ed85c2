"""Sign-in, and the JSON routes that the annotation component talks to."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from functools import wraps
from html import escape
from urllib.parse import urlencode

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from ratcot.core.errors import NotAllowed, NotSignedIn, RatcotError
from ratcot.core.study import Person, Study
from ratcot.web import session
from ratcot.workspace import access, annotating

_LONGEST_BODY = 1 << 20
_PRIVATE = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer"}
_REFUSAL_PAGE = (
    '<!doctype html><html lang="en"><meta name="viewport" content="width=device-width"><title>ratcot</title>'
    '<p style="font: 1.2rem system-ui; margin: 4rem auto; max-width: 32rem; padding: 1rem">{}</p></html>'
)

Endpoint = Callable[[Request], Awaitable[Response]]


def _with_refusals(endpoint: Endpoint) -> Endpoint:
    @wraps(endpoint)
    async def answer(request: Request) -> Response:
        try:
            response = await endpoint(request)
        except RatcotError as error:
            status = 401 if isinstance(error, NotSignedIn) else 403 if isinstance(error, NotAllowed) else 400
            if "text/html" in request.headers.get("accept", ""):  # a person opened a link
                response = HTMLResponse(_REFUSAL_PAGE.format(escape(str(error))), status)
            else:
                response = JSONResponse({"message": str(error)}, status)
        response.headers.update(_PRIVATE)
        return response

    return answer


async def _join(request: Request) -> Response:
    cookie = await run_in_threadpool(access.sign_in, session.workspace(), request.query_params.get("token", ""))
    study = request.query_params.get("study")
    response = RedirectResponse(f"/?{urlencode({'study': study})}" if study else "/", status_code=303)
    secure = request.url.scheme == "https"
    response.set_cookie(session.COOKIE, cookie, access.SIGN_IN_SECONDS, httponly=True, samesite="lax", secure=secure)
    return response


async def _next(request: Request) -> Response:
    study, person = await run_in_threadpool(_asker, request)
    return JSONResponse(asdict(await run_in_threadpool(annotating.next_document, session.workspace(), study, person)))


async def _annotate(request: Request) -> Response:
    study, person = await run_in_threadpool(_asker, request)
    answer = await _json_body(request)
    return JSONResponse(asdict(await run_in_threadpool(annotating.submit, session.workspace(), study, person, answer)))


def _asker(request: Request) -> tuple[Study, Person]:
    person = access.signed_in(session.workspace(), request.cookies.get(session.COOKIE))
    if person is None:
        raise NotSignedIn("You are not signed in. Open your invitation link again.")
    return access.study_for(session.workspace(), person, request.path_params["study"]), person


async def _json_body(request: Request) -> object:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _LONGEST_BODY:
            raise RatcotError("The request is larger than 1 MB. Send one annotation at a time.")
    try:
        return json.loads(body)
    except (ValueError, RecursionError) as error:
        raise RatcotError("The request is not valid JSON. Send one JSON object.") from error


ROUTES = [
    Route("/join", _with_refusals(_join)),
    Route("/api/studies/{study}/next", _with_refusals(_next)),
    Route("/api/studies/{study}/annotations", _with_refusals(_annotate), methods=["POST"]),
]
