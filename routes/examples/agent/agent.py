"""A model works on the files of one folder. It reads freely, and a person approves each write.

Set AGENT_FOLDER to the folder. The model may read any file there. A job is {"text"}.
"""

import asyncio
import json
import os
import re
from pathlib import Path
from typing import Any

import waybill

Json = dict[str, Any]

FOLDER = Path(os.environ["AGENT_FOLDER"])

app = waybill.App()


@app.function("chores")
async def agent(job: waybill.AsyncJob, task: dict[str, str]) -> str:
    messages = [{"role": "user", "content": task["text"]}]
    for turn in range(1, 21):
        reply = await job.model(f"turn-{turn}", {"messages": messages, "tools": TOOLS})
        message = reply["choices"][0]["message"]
        if not message.get("tool_calls"):
            return str(message["content"])
        messages.append(message)
        # Each call is named by its position, since some servers give them all the same id.
        calls = enumerate(message["tool_calls"], 1)
        messages += await asyncio.gather(*(answer(job, f"{turn}.{n}", call) for n, call in calls))
    raise waybill.PermanentFailure("the model had no answer after 20 turns")


async def answer(job: waybill.AsyncJob, name: str, call: Json) -> Json:
    tool, arguments = call["function"]["name"], call["function"]["arguments"]
    if tool == "write" and not await job.approved(f"approval-{name}", about=f"write {arguments}"):
        content = "A person has refused this write."
    else:
        content = await job.step(f"tool-{name}", use, tool, arguments)
    return {"role": "tool", "tool_call_id": call["id"], "content": content}


def use(tool: str, arguments: str) -> str:
    """A mistake is told to the model, which can mend it. Raised, it would fail the attempt."""
    try:
        match tool, json.loads(arguments or "{}"):
            case "list", _:
                return json.dumps(sorted(file.name for file in FOLDER.iterdir()))
            case "read", {"file": str(name)}:
                return file_named(name).read_text("utf-8")
            case "write", {"file": str(name), "text": str(text)}:
                file_named(name).write_text(text, "utf-8")
                return "Written."
        return "There is no such tool, or it needs other arguments."
    except (OSError, ValueError) as error:
        return f"That failed: {error}"


def file_named(name: str) -> Path:
    """The model chooses the name, so it must not lead out of the folder."""
    if not re.fullmatch(r"\w[\w .-]*", name):
        raise ValueError("give a plain file name, with no folder")
    return FOLDER / name


def describe(name: str, description: str, *strings: str) -> Json:
    properties = {parameter: {"type": "string"} for parameter in strings}
    schema = {"type": "object", "properties": properties, "required": list(strings)}
    function = {"name": name, "description": description, "parameters": schema}
    return {"type": "function", "function": function}


TOOLS = [
    describe("list", "Gives the names of the files."),
    describe("read", "Gives the text of a file.", "file"),
    describe("write", "Makes or replaces a file, if a person approves.", "file", "text"),
]

if __name__ == "__main__":
    app.run()
