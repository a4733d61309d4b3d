from __future__ import annotations

import json
from dataclasses import dataclass, field
from datetime import date, datetime, timezone
from decimal import Decimal
from typing import Literal
from uuid import UUID

import pydantic
import pytest

from waybill import testing


class Price(pydantic.BaseModel):
    amount: Decimal = pydantic.Field(alias="Amount")


@dataclass
class Line:
    price: Price
    unit: Literal["kg", "piece"] = "piece"


@dataclass
class Order:
    id: UUID
    at: datetime
    lines: list[Line]
    by_shelf: dict[int, tuple[str, float]] = field(default_factory=dict)
    tags: set[str] = field(default_factory=set)
    due: date | None = None


ORDER = Order(
    UUID(int=7),
    datetime(2030, 1, 2, tzinfo=timezone.utc),
    [Line(Price(Amount=Decimal("0.10")), "kg")],
    {3: ("a", 1.0)},
    {"x", "y"},
    date(2030, 2, 1),
)


def load() -> Order:
    return ORDER


def test_annotated_output_comes_back_equal():
    output = testing.Job().step("load", load)

    assert output == ORDER
    assert output is not ORDER


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"id": "seven"}, "it.id is no UUID"),
        ({"lines": [{"price": {"Amount": 1}, "unit": "ton"}]}, r"it.lines\[0\].unit is no"),
        ({"lines": [{}]}, "missing 1 required positional argument: 'price'"),
        ({"by_shelf": {"1": ["a", True]}}, r"it.by_shelf.1\[1\] is no float"),
        ({"due": 5}, "it.due is no date, and it.due is no NoneType"),
    ],
)
def test_misfit_is_named_by_its_place(change, words):
    plain = testing.Job().step("plain", lambda: ORDER)
    job = testing.Job(replies={"order": json.loads(json.dumps({**plain, **change}))})

    with pytest.raises(Exception, match=words):
        job.model("order", "?", Order)


@dataclass
class Paid:
    id: str


@dataclass
class Declined:
    id: str
    reason: str = ""


@dataclass
class Refunded:
    id: str


@pytest.mark.parametrize("made", [Paid("1"), Declined("1", "no")])
def test_union_gives_the_class_that_has_just_those_fields(made):
    def charge() -> Paid | Declined:
        return made

    assert testing.Job().step("charge", charge) == made


def test_union_that_cannot_be_told_apart_is_refused():
    def charge() -> Paid | Refunded:
        return Refunded("1")

    with pytest.raises(AssertionError, match="could be a Paid or a Refunded"):
        testing.Job().step("charge", charge)


class Renamed(pydantic.BaseModel):
    order_id: int = pydantic.Field(0, serialization_alias="orderId")


class Login(pydantic.BaseModel):
    password: pydantic.SecretStr


def test_model_comes_back_as_it_was_or_is_refused():
    job = testing.Job()

    assert job.step("renamed", Renamed, order_id=5).order_id == 5
    with pytest.raises(AssertionError, match="a Login would not come back"):
        job.step("login", Login, password="hunter2")
