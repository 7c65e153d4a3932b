"""The HTTP API."""

import json
from http import HTTPStatus
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, FastAPI, File, Request, Response, UploadFile
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel, ConfigDict, Field
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartParser

from akgp.errors import AkgpError, InputError, UnavailableError
from akgp.serving.admission import ASSETS, Admission, Limits, refusal
from akgp.serving.answers import AnswerJson, as_json
from akgp.serving.batching import ModelError
from akgp.serving.chat import ChatRequest, completion, completion_chunks
from akgp.serving.service import Service

_STATUSES = {
    InputError: HTTPStatus.BAD_REQUEST,
    UnavailableError: HTTPStatus.SERVICE_UNAVAILABLE,
}


class AskForm(BaseModel):
    model_config = ConfigDict(extra="forbid")

    picture: list[UploadFile] = Field(description="One picture, or two.")
    question: str
    choice: list[str] = Field([], description="An option of a multiple-choice question. Repeat it for each.")
    choices: str = Field("", description="Or all the options at once, divided by `|`.")


class Health(BaseModel):
    status: Literal["ok", "stale"] = Field(
        description="`stale`: it answers, but a newer model failed to load."
    )
    run: str
    snapshot: str | None


async def _service(request: Request) -> Service:
    return request.app.state.service


Running = Annotated[Service, Depends(_service)]
router = APIRouter(responses={"4XX": {"description": 'Refused: `{"error": {"message": ...}}`'}})


@router.post("/ask")
async def ask(form: Annotated[AskForm, File()], service: Running) -> AnswerJson:
    """Answer one question about one or two pictures, as `akgp ask --json` does."""
    pictures = [await picture.read() for picture in form.picture]
    choices = [*filter(None, form.choice), *(form.choices.split("|") if form.choices else ())]
    return as_json(await service.ask(pictures, form.question, choices))


@router.post("/v1/chat/completions")
async def chat_completions(body: ChatRequest, service: Running) -> Response:
    """Answer the last user message, in OpenAI's format."""
    prediction = await service.ask(body.pictures(), body.question(), body.choices)
    if not body.stream:
        return JSONResponse(completion(prediction))
    events = [*map(json.dumps, completion_chunks(prediction, body.stream_options)), "[DONE]"]
    return Response("".join(f"data: {event}\n\n" for event in events), media_type="text/event-stream")


@router.get("/v1/models")
async def models(service: Running) -> dict[str, Any]:
    """The run that answers, in OpenAI's format."""
    run = service.reloader.predictor.selection.run
    return {"object": "list", "data": [{"id": run, "object": "model", "created": 0, "owned_by": "akgp"}]}


@router.get("/health")
async def health(service: Running) -> Health:
    """What answers now. It needs no key."""
    selection = service.reloader.predictor.selection
    status: Literal["ok", "stale"] = "ok" if service.reloader.problem is None else "stale"
    return Health(status=status, run=selection.run, snapshot=selection.snapshot)


@router.get("/metrics", response_class=Response)
async def metrics(service: Running) -> Response:
    """For Prometheus."""
    return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)


def create_api(service: Service, limits: Limits) -> FastAPI:
    # Starlette would move an upload to a temporary file once it passed one megabyte.
    MultiPartParser.spool_max_size = max(MultiPartParser.spool_max_size, limits.request_bytes)
    api = FastAPIOffline(
        title="AKGP",
        summary="Questions about pictures, answered from your knowledge graph.",
        version="1",
        redoc_url=None,
        static_url=ASSETS,
        swagger_ui_parameters={"validatorUrl": None},
    )
    api.state.service = service
    # `Admission` checks the key. This only gives the page at /docs a field for it.
    api.include_router(router, dependencies=[Depends(HTTPBearer(auto_error=False))] if limits.key else [])
    api.add_middleware(Admission, limits=limits, metrics=service.metrics)
    for kind in (AkgpError, ModelError, HTTPException, RequestValidationError):
        api.add_exception_handler(kind, _explain)
    return api


async def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail)
    if isinstance(error, RequestValidationError):
        faults = [f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:3]]
        return refusal(HTTPStatus.BAD_REQUEST, f"{'; '.join(faults)}. See /docs for the fields.")
    statuses = (status for kind, status in _STATUSES.items() if isinstance(error, kind))
    return refusal(next(statuses, HTTPStatus.INTERNAL_SERVER_ERROR), str(error))
