package io.waybill.ledger.db;

import io.waybill.job.JobState;
import java.lang.reflect.RecordComponent;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One row of a statement's answer, whether plain JDBC or a {@code jdbc} step ran it. */
public final class Row {
  private static final Pattern CAPITAL = Pattern.compile("[A-Z]");

  private final Map<?, ?> values;

  Row(Map<?, ?> values) {
    this.values = values;
  }

  /** The rows in the body that a {@code jdbc} step left. */
  static List<Row> all(List<?> body) {
    return body.stream().map(row -> new Row((Map<?, ?>) row)).toList();
  }

  /** For each of a statement's {@code count} inputs, the row whose column {@code n} names it. */
  public static List<Optional<Row>> byInput(int count, List<Row> rows) {
    List<Optional<Row>> answers = new ArrayList<>(Collections.nCopies(count, Optional.empty()));
    rows.forEach(row -> answers.set(row.integer("n") - 1, Optional.of(row)));
    return answers;
  }

  /** For each of a statement's {@code count} inputs, whether a row names it. */
  public static List<Boolean> answered(int count, List<Row> rows) {
    return byInput(count, rows).stream().map(Optional::isPresent).toList();
  }

  /** Each of the rows {@link #as} a {@code type}. */
  public static <T extends Record> List<T> allAs(Class<T> type, List<Row> rows) {
    return rows.stream().map(row -> row.as(type)).toList();
  }

  /**
   * The row as a public record: {@code createdAt} is the column {@code created_at}, and a list is
   * words joined by spaces. A record inside it is read from the same row, where a column that
   * starts with the component's name comes first. Jackson would add to every command's start.
   */
  public <T extends Record> T as(Class<T> type) {
    return record(type, "");
  }

  private <T> T record(Class<T> type, String prefix) {
    RecordComponent[] components = type.getRecordComponents();
    Class<?>[] types = new Class<?>[components.length];
    @Nullable Object[] arguments = new Object[components.length];
    for (int i = 0; i < components.length; i++) {
      String name =
          CAPITAL.matcher(components[i].getName()).replaceAll("_$0").toLowerCase(Locale.ROOT);
      types[i] = components[i].getType();
      arguments[i] =
          types[i].isRecord()
              ? record(types[i], name + "_")
              : convert(values.containsKey(prefix + name) ? prefix + name : name, types[i]);
    }
    try {
      return type.getConstructor(types).newInstance(arguments);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  private @Nullable Object convert(String column, Class<?> type) {
    if (!values.containsKey(column)) {
      throw new IllegalStateException("the statement gives no column " + column);
    } else if (!has(column)) {
      return null;
    } else if (type == long.class || type == Long.class) {
      return number(column);
    } else if (type == Instant.class) {
      return time(column);
    } else if (type == JobState.class) {
      return JobState.of(text(column));
    } else if (type == List.class) {
      return text(column).isEmpty() ? List.of() : List.of(text(column).split(" "));
    }
    return value(column);
  }

  public boolean has(String column) {
    return values.get(column) != null;
  }

  public String text(String column) {
    return (String) value(column);
  }

  public @Nullable String textOrNull(String column) {
    return (String) values.get(column);
  }

  public long number(String column) {
    return ((Number) value(column)).longValue();
  }

  public int integer(String column) {
    return ((Number) value(column)).intValue();
  }

  public boolean flag(String column) {
    return (Boolean) value(column);
  }

  public byte[] bytes(String column) {
    return (byte[]) value(column);
  }

  public Instant time(String column) {
    return ((Timestamp) value(column)).toInstant();
  }

  public @Nullable Instant timeOrNull(String column) {
    return has(column) ? time(column) : null;
  }

  public Object value(String column) {
    return Objects.requireNonNull(values.get(column), column);
  }
}
