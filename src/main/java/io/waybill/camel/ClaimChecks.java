package io.waybill.camel;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;
import org.apache.camel.processor.DefaultClaimCheckRepository;
import org.apache.camel.spi.ClaimCheckRepository;
import org.apache.camel.support.DefaultExchange;
import org.jspecify.annotations.Nullable;

/** Lists what {@code claimCheck} steps have put aside, which Camel's repository cannot. */
public final class ClaimChecks {
  /** An exchange that was set under a key, or with no key, pushed. */
  public record Entry(@Nullable String key, Exchange exchange) {}

  private ClaimChecks() {}

  /** In the order in which they can be added again. */
  public static List<Entry> of(Exchange exchange) {
    Object repository = exchange.getProperty(ExchangePropertyKey.CLAIM_CHECK_REPOSITORY);
    List<Entry> entries = new ArrayList<>();
    if (repository == null) {
      return entries;
    }
    try {
      ((Map<?, ?>) field(repository, "map"))
          .forEach((key, kept) -> entries.add(new Entry(String.valueOf(key), (Exchange) kept)));
      ((Deque<?>) field(repository, "stack"))
          .descendingIterator()
          .forEachRemaining(kept -> entries.add(new Entry(null, (Exchange) kept)));
    } catch (ReflectiveOperationException | RuntimeException e) {
      throw new HookFailed(exchange.getContext(), "keep a claim check across a wait");
    }
    return entries;
  }

  public static void add(Exchange exchange, Entry entry) {
    var repository =
        exchange.getProperty(
            ExchangePropertyKey.CLAIM_CHECK_REPOSITORY, ClaimCheckRepository.class);
    if (repository == null) {
      repository = new DefaultClaimCheckRepository();
      exchange.setProperty(ExchangePropertyKey.CLAIM_CHECK_REPOSITORY, repository);
    }
    if (entry.key() == null) {
      repository.push(entry.exchange());
    } else {
      repository.add(entry.key(), entry.exchange());
    }
  }

  static void check(CamelContext context) {
    Exchange exchange = new DefaultExchange(context);
    add(exchange, new Entry(null, exchange));
    of(exchange);
  }

  private static Object field(Object repository, String name) throws ReflectiveOperationException {
    Field field = DefaultClaimCheckRepository.class.getDeclaredField(name);
    field.setAccessible(true);
    return field.get(repository);
  }
}
