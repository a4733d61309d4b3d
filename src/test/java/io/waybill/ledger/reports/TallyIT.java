package io.waybill.ledger.reports;

import static io.waybill.job.JobState.CANCELLED;
import static io.waybill.job.JobState.DEAD;
import static io.waybill.job.JobState.DONE;
import static io.waybill.job.JobState.RUNNING;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.api.PermanentFailure;
import io.waybill.job.JobState;
import io.waybill.ledger.db.Ledger;
import io.waybill.support.Gates;
import io.waybill.support.Rig;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What {@code --wait} counts. */
class TallyIT {
  @RegisterExtension final Rig rig = new Rig();
  private final Gates step = new Gates();

  @Test
  void countsTheSameBeforeAndAfterTheLastJobEnds() {
    rig.worker(
        "",
        exchange -> {
          if (Rig.jobId(exchange).startsWith("dead")) {
            throw new PermanentFailure("no");
          }
          step.process(exchange);
        });
    step.open("a").open("b");
    Stream.of("dead-before", "a", "dead", "cancelled", "slow", "b", "dead-after")
        .forEach(id -> rig.submit(id, "{}"));
    step.awaitRun("cancelled", "slow");
    rig.db.execute(
        "select waybill.finish(array[seq], 'cancelled', '{}', null, 'test') from waybill.jobs"
            + " where id = 'cancelled'");
    Rig.eventually(() -> assertThat(rig.count("done") + rig.count("dead")).isEqualTo(5));

    assertThat(tally("a", "dead", "cancelled", "slow", "b"))
        .isEqualTo(Map.of(DONE, 2L, DEAD, 1L, CANCELLED, 1L, RUNNING, 1L));
    assertThat(tally("a", "slow", "dead-after")).isEqualTo(Map.of(DONE, 1L, DEAD, 1L, RUNNING, 1L));

    step.open("slow").open("cancelled");
    rig.awaitState("slow", "done");
    assertThat(tally("a", "dead", "cancelled", "slow", "b"))
        .isEqualTo(Map.of(DONE, 3L, DEAD, 1L, CANCELLED, 1L));
  }

  private Map<JobState, Long> tally(String... ids) {
    var jobs =
        new JobSet(rig.queue, Stream.of(ids).mapToLong(id -> Long.parseLong(rig.job(id, "seq"))));
    try (Ledger ledger = Ledger.at(rig.db.url())) {
      var counts = new HashMap<>(new QueueStats(ledger).tally(List.of(jobs)).get(0).jobs());
      counts.values().removeIf(count -> count == 0);
      return counts;
    }
  }
}
