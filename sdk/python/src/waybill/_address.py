"""Where the worker is."""

from __future__ import annotations

import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from waybill._errors import WaybillError


@dataclass(frozen=True)
class Address:
    url: str
    token: str = field(repr=False)


def find(url: str | None, token: str | None) -> Address:
    """Those given, else the environment's, else those of this user's `waybill dev`."""
    url = (url or os.environ.get("WAYBILL_URL", "")).strip()
    token = (token or os.environ.get("WAYBILL_TOKEN", "")).strip()
    if not url and not token:
        return _of_dev()
    parts = re.fullmatch(
        r"https?://([\w.-]+|\[[\w:.%]+\])(:(?P<port>[0-9]{1,5}))?(/[^?#\s]*)?", url
    )
    if not parts or int(parts["port"] or 0) > 65535:
        raise WaybillError("set WAYBILL_URL to a worker's address, such as http://127.0.0.1:8080")
    if not re.fullmatch(r"[!-~]+", token):
        raise WaybillError("set WAYBILL_TOKEN to what `waybill token create` has printed")
    return Address(url.rstrip("/"), token)


def _of_dev() -> Address:
    state = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state"
    try:
        with open(Path(state, "waybill", "dev.json"), encoding="utf-8") as file:
            found = json.load(file)
            if os.fstat(file.fileno()).st_uid == os.geteuid():
                # After a crash, someone else may have its port.
                os.kill(found["pid"], 0)
                return Address(found["url"], found["token"])
    except (OSError, ValueError, KeyError):
        pass
    raise WaybillError("start `waybill dev`, or set WAYBILL_URL and WAYBILL_TOKEN")
