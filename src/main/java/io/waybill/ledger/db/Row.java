package io.waybill.ledger.db;

import java.sql.Timestamp;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One row of a statement's answer, whether plain JDBC or a {@code jdbc} step ran it. */
public final class Row {
  private final Map<?, ?> values;

  Row(Map<?, ?> values) {
    this.values = values;
  }

  /** The rows in the body that a {@code jdbc} step left. */
  public static List<Row> all(List<?> body) {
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
