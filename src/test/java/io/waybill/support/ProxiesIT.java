package io.waybill.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import io.waybill.support.Frame.Kind;
import java.net.URI;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

/** Other tests take the proxies' word, so the proxies are tested against plain clients. */
class ProxiesIT {
  private final Servers servers = Servers.shared();

  @Test
  void amqpProxyTiesTagsToMessagesAndHoldsWhatItIsTold() throws Exception {
    try (var proxy = new AmqpProxy(servers.amqpUrl())) {
      var factory = new ConnectionFactory();
      factory.setUri(proxy.url());
      factory.setAutomaticRecoveryEnabled(false);
      try (var connection = factory.newConnection()) {
        Channel channel = connection.createChannel();
        String queue = channel.queueDeclare().getQueue();
        channel.confirmSelect();
        try (Fault held = proxy.hold(frame -> frame.is(Kind.CONFIRM))) {
          for (String id : new String[] {"a", "b"}) {
            var properties = new AMQP.BasicProperties.Builder().messageId(id).deliveryMode(2);
            channel.basicPublish("", queue, true, properties.build(), new byte[300_000]);
          }
          held.awaitHit();
          assertThatThrownBy(() -> channel.waitForConfirms(50))
              .isInstanceOf(TimeoutException.class);
        }
        assertThat(channel.waitForConfirms(60_000)).isTrue();
        assertThat(proxy.frames(Kind.PUBLISH))
            .hasSize(2)
            .allMatch(frame -> frame.mandatory() && frame.persistent());
        assertThat(proxy.frames(Kind.CONFIRM)).flatMap(Frame::messageIds).containsOnly("a", "b");

        channel.basicConsume(queue, false, (tag, delivery) -> {}, tag -> {});
        Frame second = proxy.awaitFrame(frame -> frame.is(Kind.DELIVER, "b"));
        channel.basicAck(second.tag(), true);
        Frame ack = proxy.awaitFrame(frame -> frame.is(Kind.ACK));
        assertThat(ack.messageIds()).containsExactly("a", "b");
        assertThat(ack.queue()).isEqualTo(queue);

        proxy.closeChannelOf(ack);
        await().until(() -> !channel.isOpen());
        assertThat(connection.isOpen()).isTrue();
      }
    }
  }

  @Test
  void lostReplyLeavesTheRowCommittedAndTheClientInDoubt() throws Exception {
    try (Database database = servers.freshDatabase();
        var proxy = new PostgresProxy(database.url())) {
      database.execute("CREATE TABLE t (n int)");
      try (Connection connection = connect(proxy)) {
        // From its fifth run the driver names the statement and no longer sends its SQL.
        for (int i = 0; i < 7; i++) {
          insert(connection);
        }
        try (Fault lost = proxy.loseCommitReply("INSERT INTO t")) {
          assertThatThrownBy(() -> insert(connection)).isInstanceOf(SQLException.class);
          assertThat(lost.hits()).isOne();
        }
      }
      try (Connection connection = connect(proxy);
          Fault lost = proxy.loseCommitReply("INSERT INTO t")) {
        connection.setAutoCommit(false);
        insert(connection);
        assertThat(lost.hits()).isZero();
        assertThatThrownBy(connection::commit).isInstanceOf(SQLException.class);
      }
      assertThat(database.number("SELECT count(*) FROM t")).isEqualTo(9);
    }
  }

  @Test
  void heldStatementRunsOnlyOnceReleased() throws Exception {
    try (Database database = servers.freshDatabase();
        var proxy = new PostgresProxy(database.url());
        Connection connection = connect(proxy)) {
      database.execute("CREATE TABLE t (n int)");
      CompletableFuture<Void> inserted;
      try (Fault held = proxy.hold("INSERT")) {
        inserted = CompletableFuture.runAsync(() -> insertOrFail(connection));
        held.awaitHit();
        assertThat(database.number("SELECT count(*) FROM t")).isZero();
      }
      inserted.join();
      assertThat(database.number("SELECT count(*) FROM t")).isOne();
    }
  }

  private static Connection connect(PostgresProxy proxy) throws SQLException {
    return Database.dataSource(URI.create(proxy.url())).getConnection();
  }

  private static void insert(Connection connection) throws SQLException {
    try (var statement = connection.prepareStatement("INSERT INTO t VALUES (1)")) {
      statement.execute();
    }
  }

  private static void insertOrFail(Connection connection) {
    try {
      insert(connection);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
