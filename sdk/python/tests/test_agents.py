"""Existing agent code, made durable by job.http_client."""

import asyncio
import json
import threading

import anthropic
import openai
import pytest
from provider import chat, message, response
from rig import eventually

AGENTS_SDK = """
    import agents, openai

    agents.set_tracing_disabled(True)

    @app.function(QUEUE)
    async def work(job, task):
        @agents.function_tool
        async def look_up(order: str) -> str:
            return await job.step(f"look-up-{order}", effect, "look-up")

        @agents.function_tool
        async def refund(order: str) -> str:
            if not await job.approved(f"approval-{order}", about=order):
                return "refused"
            return await job.step(f"refund-{order}", effect, "refund")

        durable = job.http_client("agent", **OPTIONS)
        client = openai.AsyncOpenAI(api_key="unused", http_client=durable)
        model = agents.OpenAIResponsesModel("small", client)
        agent = agents.Agent(name="clerk", model=model, tools=[look_up, refund])
        return (await agents.Runner.run(agent, task)).final_output
"""

PYDANTIC_AI = """
    import anthropic, pydantic_ai
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    @app.function(QUEUE)
    async def work(job, task):
        async def look_up(order: str) -> str:
            return await job.step(f"look-up-{order}", effect, "look-up")

        async def refund(order: str) -> str:
            if not await job.approved(f"approval-{order}", about=order):
                return "refused"
            return await job.step(f"refund-{order}", effect, "refund")

        client = anthropic.AsyncAnthropic(api_key="unused", http_client=job.http_client("agent"))
        model = AnthropicModel("small", provider=AnthropicProvider(anthropic_client=client))
        return (await pydantic_ai.Agent(model, tools=[look_up, refund]).run(task)).output
"""


def clerk(path, body):
    """Looks the order up, refunds it, and then repeats what the refund gave."""
    if path.endswith("/responses"):
        reply, results = response, [each["output"] for each in body["input"] if "output" in each]
    else:
        blocks = [block for each in body["messages"] for block in each["content"]]
        reply, results = message, [each["content"] for each in blocks if "tool_use_id" in each]
    if len(results) == 2:
        return reply("refunded" if "refund" in json.dumps(results[1]) else "not refunded")
    return reply(
        calls=[(f"call{len(results)}", ["look_up", "refund"][len(results)], {"order": "7"})]
    )


@pytest.mark.parametrize("source", [AGENTS_SDK, PYDANTIC_AI], ids=["agents-sdk", "pydantic-ai"])
def test_tool_loop_with_an_approval_buys_no_reply_twice_through_a_kill(rig, source):
    source = "\n    OPTIONS = {}" + source
    killed = threading.Event()

    def answer(path, body):
        if len(rig.provider.direct) == 2:
            killed.wait()
        return clerk(path, body)

    rig.provider.answer = answer
    first = rig.spawn(source)
    rig.submit("Refund order 7")
    eventually(lambda: len(rig.provider.direct) == 2)
    first.kill()
    killed.set()
    rig.spawn(source)
    rig.await_parked("approval-7")
    rig.signal("approval-7")

    assert rig.result() == "refunded"
    assert rig.effects() == ["look-up", "refund"]
    assert len(rig.provider.direct) == 3
    assert rig.job()["interruptions"] == 1


def test_tool_loop_at_the_batch_price(rig):
    rig.provider.answer = clerk
    rig.spawn("\n    OPTIONS = {'batch': '1h'}" + AGENTS_SDK)
    rig.submit("Refund order 7")
    rig.signal("approval-7")

    assert rig.result() == "refunded"
    assert (len(rig.provider.batched), rig.provider.direct) == (3, [])
    assert [call["batchDiscount"] for call in rig.job()["calls"]] == [0.5] * 3


def test_plain_clients_reach_each_api_with_the_workers_key(rig):
    vectors = {"object": "list", "model": "small", "data": [{"index": 0, "embedding": [0.5]}]}
    replies = {"completions": chat("a"), "responses": response("b"), "messages": message("c")}
    rig.provider.answer = lambda path, body: replies.get(path.rsplit("/")[-1], vectors)
    asked = [{"role": "user", "content": "?"}]

    def work(job, _):
        gpt = openai.OpenAI(api_key="unused", http_client=job.http_client("gpt"))
        claude = anthropic.Anthropic(api_key="unused", http_client=job.http_client("claude"))
        said = [
            gpt.chat.completions.create(model="m", messages=asked).choices[0].message.content,
            gpt.responses.create(model="m", input="?").output_text,
            gpt.embeddings.create(model="m", input="?").data[0].embedding,
            claude.beta.messages.create(
                model="m", messages=asked, max_tokens=100_000, betas=["new-thing"]
            )
            .content[0]
            .text,
        ]
        job.wait_for("end")
        return said

    rig.serve(work)
    rig.submit()
    rig.await_parked("end")
    assert list(rig.steps()) == ["gpt-1", "gpt-2", "gpt-3", "claude-1", "end"]
    rig.signal("end")

    assert rig.result() == ["a", "b", [0.5], "c"]
    assert [each["Authorization"] for each in rig.provider.headers[:3]] == ["Bearer key"] * 3
    assert [each["anthropic-beta"] for each in rig.provider.headers] == [None] * 3 + ["new-thing"]


@pytest.mark.parametrize(
    ("use", "words"),
    [
        (lambda ask, client: ask(stream=True), "cannot stream"),
        (lambda ask, client: asyncio.gather(ask(), ask()), "of its own for each conversation"),
        (lambda ask, client: client.models.retrieve("m"), "is no model call"),
    ],
    ids=["stream", "two-at-once", "other-path"],
)
def test_what_cannot_be_recorded_is_refused_with_advice(rig, use, words):
    async def work(job, _):
        client = openai.AsyncOpenAI(api_key="unused", http_client=job.http_client("gpt"))

        def ask(**more):
            asked = [{"role": "user", "content": "?"}]
            return client.chat.completions.create(model="m", messages=asked, **more)

        await use(ask, client)

    rig.provider.answer = lambda path, body: threading.Event().wait(0.5) or chat("slow")
    rig.serve(work)
    rig.submit()

    assert words in rig.error()
    assert rig.job()["attempts"] == 1
    assert len(rig.provider.direct) <= 1
