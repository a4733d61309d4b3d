package io.waybill.ops.inspect;

import com.fasterxml.jackson.annotation.JsonValue;
import io.waybill.ops.access.Reach;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One reason why jobs are not running.
 *
 * @param queues those that it holds up
 * @param reason in words that anyone who may see the jobs may read
 * @param detail an operator's, a worker's or a server's own words
 * @param advice what to do about it, with any command between backticks
 * @param until when it ends, or is next looked at, by itself
 * @param resumable the NAME of a model, or a service's origin, whose pause an operator can end
 */
public record Obstacle(
    By by,
    List<String> queues,
    String reason,
    @Nullable String detail,
    @Nullable String advice,
    @Nullable Instant since,
    @Nullable Instant until,
    @Nullable String resumable) {

  /** What is in the way. The first five are a whole queue's, and the others one job's. */
  public enum By {
    PAUSE,
    WORKER,
    BROKER,
    CONSUMER,
    MODEL,
    SIGNAL,
    CHILDREN,
    TIME,
    SUSPECTS,
    BUDGET,
    PRICE,
    ORDER,
    CAP,
    TURN,
    DISPATCH,
    SLOT;

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  static Obstacle of(By by, String queue, String reason) {
    return of(by, List.of(queue), reason);
  }

  static Obstacle of(By by, List<String> queues, String reason) {
    return new Obstacle(by, queues, reason, null, null, null, null, null);
  }

  Obstacle explained(@Nullable String detail, @Nullable String advice) {
    return new Obstacle(by, queues, reason, detail, advice, since, until, resumable);
  }

  Obstacle lasting(@Nullable Instant since, @Nullable Instant until) {
    return new Obstacle(by, queues, reason, detail, advice, since, until, resumable);
  }

  Obstacle resumableAs(@Nullable String name) {
    return new Obstacle(by, queues, reason, detail, advice, since, until, name);
  }

  /** A tenant is told no model's name, no command, and no words that could name another. */
  static List<Obstacle> shownTo(Reach reach, List<Obstacle> all) {
    return reach.tenant() == null ? all : all.stream().map(Obstacle::plain).distinct().toList();
  }

  private Obstacle plain() {
    return of(by, queues, by == By.MODEL ? "a model or a service is paused" : reason)
        .lasting(since, until);
  }

  /** All of its words in one line, with {@code when} after the reason. */
  public String line(String when) {
    return reason
        + when
        + (detail == null ? "" : ": " + detail)
        + (advice == null ? "" : "; " + advice);
  }
}
