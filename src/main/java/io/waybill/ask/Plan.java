package io.waybill.ask;

import io.waybill.ops.causes.Cause;
import io.waybill.ops.causes.SharedWords;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** How a sheet's requests stand, and which of them a run has to pay for. */
final class Plan {
  static final int BATCH = 1000;
  private static final int MOST_CAUSES = 10;
  private static final int CAUSES_COUNTED = 1000;

  /** Those that need a new job, each with its count of earlier ones. */
  final Map<UUID, Integer> unasked = new HashMap<>();

  /** The ids of the jobs to run again. */
  final List<String> replays = new ArrayList<>();

  long answeredRows;
  long failedRows;
  long batchedRows;
  long rowsToAsk;
  long bytesToAsk;
  private final Map<Cause, Report.Cause> causes = new LinkedHashMap<>();

  /** With {@code retry}, failed requests are asked again. */
  Plan(Sheet sheet, Answers answers, boolean retry) {
    List<UUID> keys = sheet.keys();
    for (int from = 0; from < keys.size(); from += BATCH) {
      List<UUID> batch = keys.subList(from, Math.min(from + BATCH, keys.size()));
      List<RequestState> states = answers.of(batch, /* withResults= */ false);
      for (int i = 0; i < batch.size(); i++) {
        add(batch.get(i), sheet.weight(batch.get(i)), states.get(i), retry);
      }
    }
  }

  int calls() {
    return unasked.size() + replays.size();
  }

  /** Of the failed rows, commonest first. */
  List<Report.Cause> causes() {
    return SharedWords.group(causes.entrySet(), Map.Entry::getKey).values().stream()
        .map(
            alike ->
                new Report.Cause(
                    alike.stream().mapToLong(each -> each.getValue().rows()).sum(),
                    alike.get(0).getValue().example()))
        .sorted(
            Comparator.comparing(Report.Cause::rows)
                .reversed()
                .thenComparing(Report.Cause::example))
        .limit(MOST_CAUSES)
        .toList();
  }

  private void add(UUID key, Sheet.Weight weight, RequestState state, boolean retry) {
    if (state instanceof RequestState.Answered) {
      answeredRows += weight.rows();
    } else if (state instanceof RequestState.Failed failed && !retry) {
      addFailure(failed, weight.rows());
    } else if (state instanceof RequestState.Batched) {
      batchedRows += weight.rows();
    } else {
      rowsToAsk += weight.rows();
      bytesToAsk += weight.bytes();
      if (state instanceof RequestState.Unasked none) {
        unasked.put(key, none.earlier());
      } else if (state instanceof RequestState.Stored job) {
        replays.add(job.id());
      }
    }
  }

  private void addFailure(RequestState.Failed failed, int rows) {
    failedRows += rows;
    Cause cause = Cause.of(failed.error(), null);
    // Errors that quote their rows may all differ.
    if (causes.size() < CAUSES_COUNTED || causes.containsKey(cause)) {
      causes.merge(
          cause,
          new Report.Cause(rows, failed.error()),
          (same, more) -> new Report.Cause(same.rows() + rows, same.example()));
    }
  }
}
