package io.waybill.ledger.db;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The values for a statement. A statement over many jobs takes one array per column. No value is
 * null: the driver would have to ask the server for its type.
 */
public final class Parameters {
  private final Map<String, Object> values = new HashMap<>();

  public Parameters() {}

  /** Some jobs of one queue. The queue is a column too; see {@link IndexedConnections}. */
  public static Parameters keys(String queue, List<String> ids) {
    return new Parameters()
        .with("queue", queue)
        .texts("queues", ids, id -> queue)
        .texts("ids", ids, id -> id);
  }

  /** The value of the {@code CamelJdbcParameters} header. */
  public Map<String, Object> asMap() {
    return values;
  }

  public Parameters with(String name, Object value) {
    values.put(name, value);
    return this;
  }

  public Parameters word(String name, Enum<?> value) {
    return with(name, value.name().toLowerCase(Locale.ROOT));
  }

  public <T> Parameters texts(String name, List<T> items, Function<T, @Nullable String> column) {
    @Nullable String[] array = new String[items.size()];
    for (int i = 0; i < array.length; i++) {
      array[i] = column.apply(items.get(i));
    }
    return with(name, array);
  }

  public <T> Parameters words(String name, List<T> items, Function<T, Enum<?>> column) {
    return texts(name, items, item -> column.apply(item).name().toLowerCase(Locale.ROOT));
  }

  public <T> Parameters numbers(String name, List<T> items, ToLongFunction<T> column) {
    long[] array = new long[items.size()];
    for (int i = 0; i < array.length; i++) {
      array[i] = column.applyAsLong(items.get(i));
    }
    return with(name, array);
  }

  public <T> Parameters flags(String name, List<T> items, Predicate<T> column) {
    boolean[] array = new boolean[items.size()];
    for (int i = 0; i < array.length; i++) {
      array[i] = column.test(items.get(i));
    }
    return with(name, array);
  }

  public <T> Parameters bytes(String name, List<T> items, Function<T, byte[]> column) {
    byte[][] array = new byte[items.size()][];
    for (int i = 0; i < array.length; i++) {
      array[i] = column.apply(items.get(i));
    }
    return with(name, array);
  }
}
