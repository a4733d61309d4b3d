package io.waybill.ledger.jobs;

import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import io.waybill.ledger.jobs.Claims.Adoption;
import java.util.List;
import java.util.OptionalLong;

/** Stores messages that a worker or the dead-letter route met before the ledger did. */
final class Adoptions {
  private static final Sql ADOPT = Sql.of(Adoptions.class, "adopt");

  private Adoptions() {}

  static List<OptionalLong> store(Ledger ledger, String queue, List<Adoption> all) {
    return store(ledger, queue, all, /* letters= */ false);
  }

  static List<OptionalLong> storeLetters(Ledger ledger, String queue, List<Adoption> all) {
    return store(ledger, queue, all, /* letters= */ true);
  }

  private static List<OptionalLong> store(
      Ledger ledger, String queue, List<Adoption> all, boolean letters) {
    if (all.isEmpty()) {
      return List.of();
    }
    Parameters columns =
        new Parameters()
            .with("queue", queue)
            .with("letters", letters)
            .texts("ids", all, Adoption::id)
            .flags("fresh", all, Adoption::freshId)
            .bytes("bodies", all, adoption -> adoption.envelope().body())
            .bytes("digests", all, adoption -> adoption.envelope().digest())
            .texts("headers", all, adoption -> adoption.envelope().headers())
            .texts("errors", all, Adoption::error);
    return Row.byInput(all.size(), ledger.run(ADOPT, columns)).stream()
        .map(row -> row.map(stored -> OptionalLong.of(stored.number("seq"))))
        .map(seq -> seq.orElse(OptionalLong.empty()))
        .toList();
  }
}
