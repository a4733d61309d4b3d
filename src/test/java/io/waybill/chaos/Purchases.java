package io.waybill.chaos;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingInt;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One job's checkpointed calls: what the service saw, beside what the ledger committed and when.
 *
 * @param needs how many replies the job needs to each request
 * @param attempts in the order in which they told the service that they began
 * @param used the numbers of the replies with which the committed attempt reached its last step
 * @param cutOff how often the job lost its worker, its process or its ledger in mid-run
 */
record Purchases(
    Map<String, Integer> needs,
    List<Attempt> attempts,
    List<Bought> bought,
    Set<String> used,
    int cutOff) {
  static final Purchases NONE = new Purchases(Map.of(), List.of(), List.of(), Set.of(), 0);

  /** It buys nothing after {@code lastStep}, which is the end of time if it never came that far. */
  record Attempt(int number, Instant start, Instant lastStep) {}

  record Bought(
      String number, String request, boolean batched, Instant at, @Nullable Instant recordedAt) {
    boolean wasRecordedBefore(Instant time) {
      return recordedAt != null && recordedAt.isBefore(time);
    }
  }

  /**
   * Whether the job went on with its own recorded replies, a different one for each equal request.
   */
  boolean areComplete() {
    return bought.stream()
        .filter(each -> isUsed(each) && each.recordedAt != null)
        .collect(groupingBy(Bought::request, summingInt(each -> 1)))
        .equals(needs);
  }

  long repeated() {
    return needs.keySet().stream()
        .mapToLong(request -> Math.max(0, of(request).size() - needs.get(request)))
        .sum();
  }

  /**
   * By the seller's tally alone. A direct call that is out when its worker dies is billed and never
   * heard, and nothing can prevent that. A request that was billed in a batch has no such excuse.
   */
  boolean anyBilledTwice() {
    return needs.entrySet().stream()
        .anyMatch(
            need -> {
              List<Bought> bills = of(need.getKey());
              int runs = bills.stream().anyMatch(Bought::batched) ? 1 : 1 + cutOff;
              return bills.size() > need.getValue() * runs;
            });
  }

  /** The replies that the committed attempt had from an earlier one. */
  long reused() {
    Instant last =
        attempts.stream().map(Attempt::start).max(Comparator.naturalOrder()).orElse(Instant.MIN);
    return bought.stream().filter(each -> isUsed(each) && each.at.isBefore(last)).count();
  }

  /**
   * Judged for each attempt, and not for each call: a frozen worker may begin an attempt or send a
   * call long after it chose to, and nothing can prevent that.
   */
  boolean anyBoughtAgain() {
    return attempts.stream()
        .filter(attempt -> !isOvertaken(attempt))
        .anyMatch(
            attempt -> needs.keySet().stream().anyMatch(each -> isBoughtAgain(each, attempt)));
  }

  private boolean isOvertaken(Attempt attempt) {
    return attempts.stream()
        .anyMatch(other -> other.number > attempt.number && other.start.isBefore(attempt.start));
  }

  private boolean isBoughtAgain(String request, Attempt attempt) {
    long recorded =
        of(request).stream().filter(each -> each.wasRecordedBefore(attempt.start)).count();
    long missing = needs.get(request) - recorded;
    List<Bought> later =
        of(request).stream()
            .filter(each -> each.at.isAfter(attempt.start) && each.at.isBefore(attempt.lastStep))
            .toList();
    // A missing reply may take several tries, of which only one is used.
    return missing > 0 ? later.stream().filter(this::isUsed).count() > missing : !later.isEmpty();
  }

  private List<Bought> of(String request) {
    return bought.stream().filter(each -> each.request.equals(request)).toList();
  }

  private boolean isUsed(Bought each) {
    return used.contains(each.number);
  }
}
