"""Run `waybill dev` in one terminal, and ./run in another."""

import waybill

app = waybill.App()


def send(text: str) -> None:
    print("Sending:", text, flush=True)


@app.function("letters")
async def letter(job: waybill.AsyncJob, person: dict[str, str]) -> str:
    # With a model set for the worker, try: await job.model("draft", f"Greet {person['name']}")
    draft = f"Hello, {person['name']}!"
    if not await job.approved("approval", about=draft):
        return "not sent"
    await job.step("send", send, draft)
    return draft


def submit_example() -> None:
    waybill.Client().submit("letters", {"name": "world"}, id="first")
    print("Approve the first job with: waybill signal letters first approval", flush=True)


if __name__ == "__main__":
    app.run(on_ready=submit_example)
