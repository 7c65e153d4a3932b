"""`/ask`, chat completions, health and metrics, on a real server."""

import base64
import json

import openai
import pytest

from tests.datasets.toy import square
from tests.serving.servers import in_process
from tests.serving.workspaces import QUESTION, colour_workspace

RED, BLUE, BLACK = map(square, ("red", "blue", "black"))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return colour_workspace(tmp_path_factory.mktemp("site"))


@pytest.fixture(scope="module")
def server(site):
    with in_process(site[0]) as server:
        yield server


@pytest.fixture(scope="module")
def client(server):
    with openai.OpenAI(base_url=f"{server.url}/v1", api_key="unused", max_retries=0) as client:
        yield client


def user(text, *pictures):
    urls = [
        p if isinstance(p, str) else f"data:image/png;base64,{base64.b64encode(p).decode()}" for p in pictures
    ]
    parts = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    return {"role": "user", "content": [*parts, {"type": "text", "text": text}]}


@pytest.mark.parametrize("colour", ["red", "black"])
def test_ask_answers_as_the_command_does(site, server, command, monkeypatch, colour):
    monkeypatch.chdir(site[0].root)
    (site[0].root / "asked.png").write_bytes(square(colour))
    assert server.ask(square(colour), QUESTION).json() == json.loads(
        command("ask", "asked.png", QUESTION, "--json")
    )


def test_ask_takes_two_pictures_and_choices_in_either_form(server):
    assert server.ask([RED, BLUE], QUESTION).json()["answer"] == "cherry and blueberry"
    assert server.ask(RED, QUESTION, choice=["fig", "été|hiver"]).json()["answer"] == "été|hiver"
    assert server.ask(RED, QUESTION, choices="fig|plum").json()["answer"] == "plum"


@pytest.mark.parametrize(
    ("pictures", "question", "fields", "message"),
    [
        (b"words", QUESTION, {}, "not a picture"),
        (RED[:60], QUESTION, {}, "truncated"),
        ([RED] * 3, QUESTION, {}, "one or two pictures"),
        ([], QUESTION, {}, "picture: Field required"),
        (RED, "?" * 10_001, {}, "10,000 characters"),
        (RED, QUESTION, {"run": "baseline"}, "run: Extra inputs"),
        (RED, QUESTION, {"choice": "one"}, "different choices"),
    ],
    ids=range(7),
)
def test_bad_input_gets_one_message(server, pictures, question, fields, message):
    response = server.ask(pictures, question, **fields)
    assert response.status_code == 400 and message in response.json()["error"]["message"]


def test_the_openai_client_gets_the_answer_with_its_run(site, client):
    (model,) = client.models.list()
    messages = [{"role": "system", "content": "Be brief."}, user(QUESTION, RED)]
    reply = client.chat.completions.create(model="any", messages=messages, temperature=0, max_tokens=9)
    assert (reply.choices[0].message.content, reply.choices[0].finish_reason) == ("cherry", "stop")
    assert reply.model == model.id == reply.akgp["run"] == site[1] and reply.akgp["snapshot"]
    openai.types.chat.ChatCompletion.model_validate(reply.to_dict())


def test_a_stream_and_a_follow_up_question_with_choices(client):
    messages = [
        user(QUESTION, BLUE),
        {"role": "assistant", "content": "?"},
        {"role": "user", "content": "And?"},
    ]
    with client.chat.completions.stream(model="any", messages=messages) as stream:
        assert stream.get_final_completion().choices[0].message.content == "blueberry"
    reply = client.chat.completions.create(model="any", messages=messages, extra_body={"choices": ["a", "b"]})
    assert reply.choices[0].message.content == "b"


def test_usage_is_given_where_a_client_expects_it(client):
    refusal = {"role": "assistant", "content": [{"type": "refusal", "refusal": "No."}]}
    asked = {"model": "any", "messages": [refusal, user(QUESTION, RED)]}
    assert client.chat.completions.create(**asked).usage.total_tokens == 0
    *_, last = client.chat.completions.create(**asked, stream=True, stream_options={"include_usage": True})
    assert (last.choices, last.usage.total_tokens) == ([], 0)
    assert all(chunk.choices for chunk in client.chat.completions.create(**asked, stream=True))


def test_a_chat_reply_never_passes_a_declined_guess_off_as_the_answer(client):
    reply = client.chat.completions.create(model="any", messages=[user(QUESTION, BLACK)])
    assert reply.choices[0].message.content == "I don't know: picture not recognised."
    assert (reply.akgp["answer"], reply.akgp["abstained"]) == ("cherry", True)


def test_bad_chat_requests_are_explained_and_no_address_is_fetched(server, client):
    fetches = 'akgp_requests_total{route="/health",status="200"}'
    before = server.metric(fetches)
    for message, explanation in (
        (user(QUESTION, f"{server.url}/health"), "fetches no address"),
        (user(QUESTION, "data:image/png;base64,a"), "not valid base64"),
        (user(QUESTION), "holds a picture"),
        ({"role": "system", "content": QUESTION}, "no user message"),
    ):
        with pytest.raises(openai.BadRequestError, match=explanation):
            client.chat.completions.create(model="any", messages=[message])
    assert server.metric(fetches) == before


def test_health_and_metrics_name_the_run_and_count_by_a_fixed_set_of_labels(site, server):
    assert server.http.get("/health").json().items() >= {"status": "ok", "run": site[1]}.items()
    declined = 'akgp_answers_total{outcome="picture not recognised"}'
    before = server.metric(declined)
    server.ask(BLACK, QUESTION)
    assert server.metric(declined) == before + 1
    assert server.http.get("/private-words").status_code == 404
    text = server.http.get("/metrics").text
    assert f'run="{site[1]}"' in text and "private" not in text and "akgp_request_seconds_bucket" in text


def test_the_openapi_page_describes_the_form_and_loads_nothing_from_elsewhere(server):
    schema = server.http.get("/openapi.json").json()
    assert "multipart/form-data" in schema["paths"]["/ask"]["post"]["requestBody"]["content"]
    assert {"run", "abstained", "reason"} <= set(schema["components"]["schemas"]["AnswerJson"]["properties"])
    page = server.http.get("/docs").text
    assert "swagger-ui-bundle.js" in page and "://" not in page
    assert server.http.get("/docs/assets/swagger-ui-bundle.js").status_code == 200
