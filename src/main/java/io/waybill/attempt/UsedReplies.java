package io.waybill.attempt;

import io.waybill.api.AskAgain;
import io.waybill.runtime.text.Texts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.apache.camel.Exchange;
import org.apache.camel.support.SynchronizationAdapter;
import org.jspecify.annotations.Nullable;

/**
 * Which exchange of an attempt used which model replies. An {@link AskAgain} rejects those of the
 * nearest exchange that used any, with those of the branches under it.
 */
final class UsedReplies {
  private static final String BRANCH = "CamelWaybillBranch";

  /** An exchange other than the job's own. A copy inherits it as its parent. */
  private static final class Branch {
    final String exchangeId;
    final @Nullable Branch parent;
    final List<UUID> replies = new ArrayList<>();

    /** What was thrown under it and has been dealt with there. Camel hands that on to it. */
    final Set<Throwable> thrownBelow = Collections.newSetFromMap(new IdentityHashMap<>(1));

    Branch(String exchangeId, @Nullable Branch parent) {
      this.exchangeId = exchangeId;
      this.parent = parent;
    }
  }

  private final Set<UUID> rejected = new HashSet<>(0);
  private @Nullable Exchange own;
  private @Nullable Branch top;

  /** Makes a fresh exchange a branch of {@code outer}, as a copy would be. */
  static void inherit(Exchange outer, Exchange inner) {
    inner.setProperty(BRANCH, outer.getProperty(BRANCH));
  }

  void startAt(Exchange exchange) {
    own = exchange;
  }

  synchronized void add(Exchange exchange, UUID callId) {
    for (Branch each = branch(exchange); each != null; each = each.parent) {
      each.replies.add(callId);
    }
  }

  /** What to drop, now that the job's own exchange has failed with {@code thrown}. */
  synchronized List<UUID> rejected(Throwable thrown) {
    if (top != null) {
      reject(top, thrown);
    }
    return List.copyOf(rejected);
  }

  private Branch branch(Exchange exchange) {
    if (top == null) {
      top = new Branch(Objects.requireNonNull(own).getExchangeId(), null);
    }
    Branch inherited = exchange.getProperty(BRANCH) instanceof Branch found ? found : top;
    // An aggregation can copy a branch's properties back to the exchange that it came from.
    for (Branch each = inherited; each != null; each = each.parent) {
      if (each.exchangeId.equals(exchange.getExchangeId())) {
        exchange.setProperty(BRANCH, each);
        return each;
      }
    }
    Branch branch = new Branch(exchange.getExchangeId(), inherited);
    exchange.setProperty(BRANCH, branch);
    exchange
        .getExchangeExtension()
        .addOnCompletion(
            new SynchronizationAdapter() {
              @Override
              public void onDone(Exchange ended) {
                Failures.of(ended).ifPresent(thrown -> reject(branch, thrown));
              }
            });
    return branch;
  }

  private synchronized void reject(Branch branch, Throwable thrown) {
    Throwable asked =
        Texts.causes(thrown).stream().filter(AskAgain.class::isInstance).findFirst().orElse(null);
    if (asked != null && !branch.thrownBelow.contains(asked)) {
      rejected.addAll(branch.replies);
      for (Branch above = branch.parent; above != null; above = above.parent) {
        above.thrownBelow.add(asked);
      }
    }
  }
}
