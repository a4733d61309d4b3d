package io.waybill.ledger.jobs;

import io.waybill.job.Content;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Finds jobs by id, and compares their content with a message's or a submit's. */
final class Lookups {
  private static final Sql LOOK_UP = Sql.of(Lookups.class, "look-up");
  private static final Sql CONTENT = Sql.of(Lookups.class, "content");

  private final Ledger ledger;

  Lookups(Ledger ledger) {
    this.ledger = ledger;
  }

  List<Optional<Row>> byId(String queue, List<String> ids) {
    if (ids.isEmpty()) {
      return List.of();
    }
    return Row.byInput(ids.size(), ledger.run(LOOK_UP, Parameters.keys(queue, ids)));
  }

  /** Whether {@code body}, whose bytes are not the job's, is still the same JSON value. */
  boolean sameValue(String queue, String id, byte[] body) {
    Row job = ledger.run(CONTENT, new Parameters().with("queue", queue).with("id", id)).get(0);
    byte[] stored =
        job.has("body") ? Content.valueDigest(job.bytes("body")) : job.bytes("value_digest");
    return Arrays.equals(stored, Content.valueDigest(body));
  }
}
