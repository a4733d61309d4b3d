"""Run this with: .venv/bin/python -m unittest"""

import unittest

from app import letter

import waybill.testing


class LetterTest(unittest.IsolatedAsyncioTestCase):
    async def test_rejected_draft_is_not_sent(self) -> None:
        job = waybill.testing.AsyncJob(signals={"approval": False})

        result = await letter(job, {"name": "world"})

        assert result == "not sent"
        assert job.calls["approval"].value == "Hello, world!"
        assert "send" not in job.calls
