package io.waybill.broker.connection;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import io.waybill.support.Servers;
import org.junit.jupiter.api.Test;

class FrameHooksIT {
  @Test
  void connectionThatBypassesTheHooksIsNoticed() throws Exception {
    ConnectionFactory plain = new ConnectionFactory();
    plain.setUri(Servers.shared().amqpUrl());
    plain.setAutomaticRecoveryEnabled(false);

    try (Connection connection = plain.newConnection()) {
      assertThat(FrameHooks.tookHold(connection)).isFalse();
    }
  }
}
