"""OpenAI's chat completions: from its messages to a question, and from an answer to its reply."""

import base64
import time
import uuid
from typing import Any, Literal

from pydantic import BaseModel, Field

from akgp.errors import InputError
from akgp.serving.answers import RunPrediction, as_json

NO_TOKENS = {
    "prompt_tokens": 0,
    "completion_tokens": 0,
    "total_tokens": 0,
}  # gateways read it; none are counted


class ImageUrl(BaseModel):
    url: str = Field(description="A `data:` URL in base64. The server fetches nothing.")


class ContentPart(BaseModel):
    type: Literal["text", "image_url", "refusal"]  # a client may replay an assistant's refusal
    text: str = ""
    image_url: ImageUrl | None = None


class ChatMessage(BaseModel):
    role: str
    content: str | list[ContentPart] | None = None

    @property
    def parts(self) -> list[ContentPart]:
        content = self.content
        return [ContentPart(type="text", text=content)] if isinstance(content, str) else content or []


class StreamOptions(BaseModel):
    include_usage: bool | None = False


class ChatRequest(BaseModel):
    """Settings of sampling, such as `temperature`, are accepted and change nothing."""

    model: str = Field("", description="Any name. The run in service answers.")
    messages: list[ChatMessage]
    stream: bool | None = False
    stream_options: StreamOptions | None = None
    n: Literal[1] | None = 1
    choices: list[str] = Field([], description="AKGP's own: the options of a multiple-choice question.")

    def question(self) -> str:
        """The text of the last user message."""
        return "\n".join(part.text for part in self._user_messages()[-1].parts if part.type == "text")

    def pictures(self) -> list[bytes]:
        """Those of the latest user message that has any, so that a follow-up question needs none."""
        for message in reversed(self._user_messages()):
            if urls := [part.image_url.url for part in message.parts if part.image_url]:
                return list(map(_decode, urls))
        raise InputError("No user message holds a picture. Add one as a part of type `image_url`.")

    def _user_messages(self) -> list[ChatMessage]:
        if messages := [message for message in self.messages if message.role == "user"]:
            return messages
        raise InputError("There is no user message. Send one with a picture and a question.")


def completion(prediction: RunPrediction) -> dict[str, Any]:
    """`akgp` holds the answer as `/ask` gives it."""
    choice = {"index": 0, "message": _message(prediction), "finish_reason": "stop"}
    return {**_envelope(prediction, "chat.completion"), "choices": [choice], "usage": NO_TOKENS}


def completion_chunks(prediction: RunPrediction, options: StreamOptions | None) -> list[dict[str, Any]]:
    """The answer is whole at once, so a stream is the answer and then its end."""
    envelope = _envelope(prediction, "chat.completion.chunk")
    return [
        {**envelope, "choices": [{"index": 0, "delta": _message(prediction), "finish_reason": None}]},
        {**envelope, "choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]},
        *([{**envelope, "choices": [], "usage": NO_TOKENS}] if options and options.include_usage else []),
    ]


def _message(prediction: RunPrediction) -> dict[str, str]:
    """A chat client shows only the content, so a declined guess stays out of it."""
    content = f"I don't know: {prediction.reason}." if prediction.abstained else prediction.answer
    return {"role": "assistant", "content": content}


def _envelope(prediction: RunPrediction, kind: str) -> dict[str, Any]:
    return {
        "id": f"chatcmpl-{uuid.uuid4().hex}",
        "object": kind,
        "created": int(time.time()),
        "model": prediction.run,
        "akgp": as_json(prediction).model_dump(mode="json"),
    }


def _decode(url: str) -> bytes:
    header, _, data = url.partition(",")
    if not (header.startswith("data:") and header.endswith(";base64")):
        raise InputError("The server fetches no address. Send each picture as `data:image/...;base64,...`.")
    try:
        return base64.b64decode(data)
    except ValueError as error:
        raise InputError("A picture's `data:` URL is not valid base64. Encode the file again.") from error
