package io.waybill.ledger.reports;

import io.waybill.ledger.db.Parameters;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The jobs of a queue, or, unless {@code group} is 0, the members of one of its groups. With a
 * {@code tenant}, only those that are that tenant's.
 */
public record Scope(String queue, long group, @Nullable String tenant) {
  public static Scope of(String queue) {
    return new Scope(queue, 0, null);
  }

  public Scope forTenant(@Nullable String name) {
    return new Scope(queue, group, name);
  }

  Parameters parameters() {
    return new Parameters()
        .with("queue", queue)
        .with("group", group)
        .with("tenant", Objects.toString(tenant, ""));
  }
}
