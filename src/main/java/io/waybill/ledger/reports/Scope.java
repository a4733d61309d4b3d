package io.waybill.ledger.reports;

import io.waybill.ledger.db.Parameters;

/** The jobs of a queue, or, unless {@code group} is 0, the members of one of its groups. */
public record Scope(String queue, long group) {
  public static Scope of(String queue) {
    return new Scope(queue, 0);
  }

  Parameters parameters() {
    return new Parameters().with("queue", queue).with("group", group);
  }
}
