package io.waybill.attempt.checkpoint;

import io.waybill.api.AskAgain;
import io.waybill.attempt.Failures;
import io.waybill.runtime.text.Texts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;
import org.apache.camel.support.SynchronizationAdapter;
import org.jspecify.annotations.Nullable;

/**
 * Which exchange of an attempt used which model replies. An {@link AskAgain} rejects those of the
 * nearest exchange that used any, with those of the branches under it.
 */
final class UsedReplies {
  /** The nearest branch that is known. A copy of an exchange inherits it. */
  static final String BRANCH = "CamelWaybillBranch";

  /** An exchange that used replies, or one that it came from. */
  private static final class Branch {
    final @Nullable Branch parent;
    final List<UUID> replies = new ArrayList<>();
    boolean watched;
    @Nullable Throwable asked;

    Branch(@Nullable Branch parent) {
      this.parent = parent;
    }
  }

  private final Map<String, Branch> byExchangeId = new HashMap<>(0);
  private final Branch top = new Branch(null);
  private @Nullable Exchange own;

  /** Makes a fresh exchange a branch of {@code outer}, as a copy would be. */
  static void inherit(Exchange outer, Exchange inner) {
    inner.setProperty(BRANCH, outer.getProperty(BRANCH));
    inner.setProperty(ExchangePropertyKey.CORRELATION_ID, outer.getExchangeId());
  }

  void startAt(Exchange exchange) {
    own = exchange;
    top.watched = true;
  }

  synchronized void add(Exchange exchange, UUID callId) {
    Branch branch = branch(exchange);
    exchange.setProperty(BRANCH, branch);
    if (!branch.watched) {
      branch.watched = true;
      watch(exchange);
    }
    for (Branch each = branch; each != null; each = each.parent) {
      each.replies.add(callId);
    }
  }

  /** What to drop, now that the job's own exchange has failed with {@code thrown}. */
  synchronized List<UUID> rejected(Throwable thrown) {
    top.asked = askAgain(thrown);
    Set<Branch> asking = new HashSet<>(byExchangeId.values());
    asking.removeIf(branch -> branch.asked == null);
    // Camel hands a branch's exception on to the exchanges that it came from.
    for (Branch branch : List.copyOf(asking)) {
      for (Branch above = branch.parent; above != null; above = above.parent) {
        if (Objects.equals(above.asked, branch.asked)) {
          asking.remove(above);
        }
      }
    }
    return asking.stream().flatMap(branch -> branch.replies.stream()).distinct().toList();
  }

  /** By ids where it can, since an aggregation copies a branch's properties back to its parent. */
  private Branch branch(Exchange exchange) {
    byExchangeId.put(Objects.requireNonNull(own).getExchangeId(), top);
    Branch known = byExchangeId.get(exchange.getExchangeId());
    if (known != null) {
      return known;
    }
    Branch nearest = exchange.getProperty(BRANCH) instanceof Branch found ? found : top;
    Branch parent =
        exchange.getProperty(ExchangePropertyKey.CORRELATION_ID) instanceof String parentId
            ? byExchangeId.computeIfAbsent(parentId, unknown -> new Branch(nearest))
            : nearest;
    return byExchangeId.computeIfAbsent(exchange.getExchangeId(), first -> new Branch(parent));
  }

  private void watch(Exchange exchange) {
    exchange
        .getExchangeExtension()
        .addOnCompletion(
            new SynchronizationAdapter() {
              @Override
              public void onDone(Exchange ended) {
                // They differ under enrich and shareUnitOfWork, where a branch ends with its
                // parent.
                noteEnd(exchange);
                noteEnd(ended);
              }
            });
  }

  private synchronized void noteEnd(Exchange exchange) {
    Branch branch = byExchangeId.get(exchange.getExchangeId());
    if (branch != null) {
      Failures.of(exchange).ifPresent(thrown -> branch.asked = askAgain(thrown));
    }
  }

  private static @Nullable Throwable askAgain(Throwable thrown) {
    return Texts.causes(thrown).stream()
        .filter(AskAgain.class::isInstance)
        .findFirst()
        .orElse(null);
  }
}
