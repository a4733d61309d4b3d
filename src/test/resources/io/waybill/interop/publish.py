"""Publishes jobs as a program that knows nothing of Waybill would. Usage: publish.py QUEUE"""

import datetime
import decimal
import os
import sys

import pika

queue = sys.argv[1]
with pika.BlockingConnection(pika.URLParameters(os.environ["AMQP_URL"])) as connection:
    channel = connection.channel()
    channel.confirm_delivery()

    def publish(body: bytes, **properties: object) -> None:
        channel.basic_publish(
            "waybill",
            queue,
            body,
            pika.BasicProperties(delivery_mode=2, **properties),
            mandatory=True,
        )

    publish('{"say": "grüß dich"}'.encode(), message_id="plain")
    publish('{"say": "grüß dich"}'.encode(), message_id="plain")
    publish(b'{"say": "nameless"}')
    publish(b"\xff\xfe\xfd\x00", message_id="binary")
    publish(b"", message_id="empty")
    publish(
        b'{"say": "encoding"}',
        message_id="encoding",
        content_type="text/plain",
        content_encoding="no-such",
    )
    publish(b'{"say": "reply"}', message_id="reply", reply_to=queue, correlation_id="c")
    publish(
        b'{"say": "headers"}',
        message_id="headers",
        headers={
            "decimal": decimal.Decimal("1.25"),
            "time": datetime.datetime(2001, 2, 3),
            "bytes": b"\x00\xff",
            "none": None,
            "nested": {"list": [1, "two", {"three": True}]},
            "springBatchFormat": "lengthHeader4",
            "CamelWaybillJobId": "plain",
        },
    )
    publish(
        b'{"say": "one"}', message_id=b"n\x80", priority=1, correlation_id="c", expiration="600000"
    )
    publish(b'{"say": "two"}', message_id=b"n\x81")
    publish(
        b'{"say": "text"}',
        message_id="n\ufffd",
        priority=1,
        correlation_id="c",
        expiration="600000",
    )
    publish(b'{"say": "last"}', message_id="last")
