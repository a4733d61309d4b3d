package io.waybill.consume;

import io.waybill.broker.connection.Topology;
import io.waybill.broker.consume.Delivery;
import io.waybill.broker.consume.Subscription;
import io.waybill.job.delivery.LetterTable.Effect;
import io.waybill.job.delivery.Receipt.Direction;
import io.waybill.job.delivery.Receipt.Settlement;
import io.waybill.job.worker.WorkerOptions;
import io.waybill.ledger.db.GroupCommit;
import io.waybill.ledger.db.JdbcSteps;
import io.waybill.ledger.letters.Letters;
import io.waybill.ledger.letters.Letters.Filing;
import io.waybill.ledger.letters.Letters.Letter;
import io.waybill.runtime.AsyncStep;
import java.util.List;
import java.util.function.Supplier;
import org.apache.camel.Exchange;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.model.RouteDefinition;

/** The dead-letter route of one queue: each letter is filed in the ledger, and only then acked. */
final class DeadLetterRoute {
  private static final String DELIVERY = "delivery";

  private final WorkerParts worker;
  private final String queue;
  private final Subscription subscription;
  private final Supplier<WorkerOptions> options;
  private final Letters letters;

  DeadLetterRoute(WorkerParts worker, Subscription subscription, Supplier<WorkerOptions> options) {
    this.worker = worker;
    this.queue = options.get().queue();
    this.subscription = subscription;
    this.options = options;
    this.letters = new Letters(worker.ledger(), queue);
  }

  RouteDefinition define(RouteBuilder builder) {
    RouteDefinition route =
        builder.fromF(
            "spring-rabbitmq:%s?queues=%s&acknowledgeMode=MANUAL&prefetchCount=%s"
                + "&asyncConsumer=true&autoDeclare=false&disableReplyTo=true",
            Topology.DEAD_LETTER_EXCHANGE,
            Topology.deadLetterQueue(queue),
            options.get().prefetch());
    route
        .process(exchange -> exchange.setProperty(DELIVERY, subscription.pin(exchange)))
        .policy(JdbcSteps.policy(this::groupCommit))
        .setBody(builder.constant(Letters.FILE.text()))
        .to(JdbcSteps.ENDPOINT)
        .end()
        .process(this::ack);
    return route;
  }

  private AsyncStep.Start groupCommit(JdbcSteps.Statement file) {
    GroupCommit<Letter, Filing> group =
        new GroupCommit<>(
            worker.ledger(),
            all -> {
              List<Filing> filings = letters.match(all, options.get().accept());
              file.run(letters.file(filings));
              return filings;
            },
            letter -> letter.envelope().body().length);
    return exchange -> {
      Delivery delivery = exchange.getProperty(DELIVERY, Delivery.class);
      return group
          .add(new Letter(delivery.envelope(), delivery.deathReason(queue)))
          .thenAccept(exchange.getMessage()::setBody);
    };
  }

  private void ack(Exchange exchange) {
    Filing filing = (Filing) exchange.getMessage().getBody();
    Delivery delivery = exchange.getProperty(DELIVERY, Delivery.class);
    worker
        .receipts()
        .add(
            delivery.settle(
                Settlement.ACK, filing.seq(), Direction.LETTER, filing.letter().reason()),
            0);
    if (filing.effect() == Effect.REDISPATCH || filing.effect() == Effect.ADOPT) {
      worker.wakeRelay().run();
    }
  }
}
