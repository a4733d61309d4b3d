package io.waybill.fuzz;

import io.waybill.call.batch.BatchTargets;
import io.waybill.call.model.ReplyTargets;
import io.waybill.http.RequestTargets;
import io.waybill.ledger.db.DatabaseTargets;
import io.waybill.runtime.text.Choices;
import io.waybill.table.TableTargets;
import io.waybill.trace.TraceTargets;
import java.util.List;
import java.util.stream.Stream;

/**
 * Every parser that is Waybill's own. The targets of those that are not public stand beside them.
 */
final class Targets {
  static final List<Target> ALL =
      Stream.of(
              ProtocolTargets.ALL,
              TableTargets.ALL,
              JsonTargets.ALL,
              TextTargets.ALL,
              ReplyTargets.ALL,
              BatchTargets.ALL,
              SavedTargets.ALL,
              RequestTargets.ALL,
              TraceTargets.ALL,
              DatabaseTargets.ALL)
          .flatMap(List::stream)
          .toList();

  private Targets() {}

  static Target named(String name) {
    return Choices.parse("the target", name, ALL);
  }
}
