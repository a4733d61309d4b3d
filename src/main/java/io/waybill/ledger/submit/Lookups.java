package io.waybill.ledger.submit;

import io.waybill.job.payload.Content;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Finds jobs by id, and compares their content with a message's or a submit's. */
public final class Lookups {
  private static final Sql LOOK_UP = Sql.of(Lookups.class, "look-up");
  private static final Sql CONTENT = Sql.of(Lookups.class, "content");

  private final Ledger ledger;

  public Lookups(Ledger ledger) {
    this.ledger = ledger;
  }

  public List<Optional<Row>> byId(String queue, List<String> ids) {
    return find(LOOK_UP, queue, ids);
  }

  public List<Optional<byte[]>> payloads(String queue, List<String> ids) {
    return find(CONTENT, queue, ids).stream()
        .map(job -> job.filter(row -> row.has("payload")).map(row -> row.bytes("payload")))
        .toList();
  }

  /** Whether {@code body}, whose bytes are not the job's, is still the same JSON value. */
  public boolean sameValue(String queue, String id, byte[] body) {
    Row job = find(CONTENT, queue, List.of(id)).get(0).orElseThrow();
    byte[] stored =
        job.has("payload") ? Content.valueDigest(job.bytes("payload")) : job.bytes("value_digest");
    return Arrays.equals(stored, Content.valueDigest(body));
  }

  private List<Optional<Row>> find(Sql sql, String queue, List<String> ids) {
    return ids.isEmpty()
        ? List.of()
        : Row.byInput(
            ids.size(),
            ledger.run(sql, new Parameters().with("queue", queue).texts("ids", ids, id -> id)));
  }
}
