# RabbitMQ and PostgreSQL for trying Waybill with Docker. This file is untested; bin/services is
# what the demo and the tests use.
#
#   docker compose up --wait
#   export WAYBILL_AMQP_URL=amqp://waybill:waybill@127.0.0.1:5672/%2F
#   export WAYBILL_DB_URL=postgresql://jobs:waybill@127.0.0.1:5432/waybill
services:
  rabbitmq:
    image: rabbitmq:4.2-management
    # RabbitMQ keeps its data under its host name, which Docker would otherwise change.
    hostname: rabbitmq
    environment:
      RABBITMQ_DEFAULT_USER: waybill
      RABBITMQ_DEFAULT_PASS: waybill
    ports:
      - 127.0.0.1:5672:5672
      - 127.0.0.1:15672:15672
    volumes:
      - rabbitmq:/var/lib/rabbitmq
    healthcheck:
      # Run as root, the probe could create an Erlang cookie that the broker cannot read.
      test: [CMD, gosu, rabbitmq, rabbitmq-diagnostics, -q, check_port_connectivity]
      interval: 5s
      retries: 24

  postgres:
    image: postgres:18
    environment:
      POSTGRES_USER: jobs
      POSTGRES_DB: waybill
      POSTGRES_PASSWORD: waybill
    ports:
      - 127.0.0.1:5432:5432
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=jobs]
      interval: 2s
      retries: 30

volumes:
  rabbitmq:
  postgres:
