package io.waybill.app;

import io.waybill.broker.Broker;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Schema;
import io.waybill.ops.Operations;
import io.waybill.runtime.Threads;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The operations, for a process that runs no worker. Camel starts only if it has to publish. */
public final class Client implements AutoCloseable {
  private final Settings settings;
  private final Ledger ledger;
  private final Operations operations;
  private @Nullable CompletableFuture<RelayHost> relayHost;

  private Client(Settings settings) {
    this.settings = settings;
    this.ledger = settings.ledger();
    this.operations = new Operations(ledger, () -> relayHost().join().node().relay());
  }

  /** For commands that need the database alone. */
  public static Client ofLedger(Settings settings) {
    return new Client(settings).verified();
  }

  /** For commands that publish. The relay gets ready while they store their jobs. */
  public static Client withRelay(Settings settings) {
    Client client = new Client(settings);
    // A missing or malformed URL must be refused before anything is stored.
    new Broker(settings.amqpUrl(), "").close();
    CompletableFuture<RelayHost> unused = client.relayHost();
    return client.verified();
  }

  public Operations operations() {
    return operations;
  }

  private Client verified() {
    try {
      new Schema(ledger).verify();
      return this;
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private synchronized CompletableFuture<RelayHost> relayHost() {
    if (relayHost == null) {
      relayHost =
          CompletableFuture.supplyAsync(
              () -> new RelayHost(settings),
              task -> Threads.named("start").newThread(task).start());
    }
    return relayHost;
  }

  /** Does not wait for a relay that is still starting, and that turned out not to be needed. */
  @Override
  public synchronized void close() {
    ledger.close();
    if (relayHost != null) {
      CompletableFuture<Void> unused = relayHost.thenAccept(RelayHost::close);
    }
  }
}
