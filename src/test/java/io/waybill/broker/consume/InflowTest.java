package io.waybill.broker.consume;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Command;
import com.rabbitmq.client.impl.AMQCommand;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class InflowTest {
  private static final int LARGE = 12 << 20;
  private static final Command DELIVERY =
      new AMQCommand(
          new AMQP.Basic.Deliver.Builder().consumerTag("c").exchange("").routingKey("q").build(),
          new AMQP.BasicProperties() {
            @Override
            public long getBodySize() {
              return LARGE;
            }
          },
          null);

  private final Inflow inflow = new Inflow();

  @Test
  void readingWaitsForASlowConsumerButNotForAChannelThatCloses() throws Exception {
    inflow.read(DELIVERY);
    CompletableFuture<Void> next = CompletableFuture.runAsync(() -> inflow.read(DELIVERY));

    Thread.sleep(1500);
    assertThat(next).isNotDone();

    inflow.write(new AMQCommand(new AMQP.Channel.Close.Builder().build()));
    assertThat(next.thenRun(() -> inflow.read(DELIVERY))).succeedsWithin(Duration.ofMinutes(1));
  }
}
