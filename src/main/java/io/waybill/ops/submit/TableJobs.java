package io.waybill.ops.submit;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.waybill.job.submit.Input;
import io.waybill.job.submit.NewJob;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Json;
import io.waybill.runtime.text.Replies;
import io.waybill.runtime.text.Texts;
import io.waybill.table.Columns;
import io.waybill.table.Row;
import io.waybill.table.Rows;
import io.waybill.table.Table;
import java.io.Closeable;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A job for each row that is not empty: an object with the text of each cell, by its column's name.
 */
final class TableJobs implements Iterator<Input>, Closeable {
  private final String name;
  private final JobMaker maker;
  private final List<String> keys;

  /** The columns that give a job its id or tenant, by the names that the maker asks for. */
  private final Map<String, Integer> naming = new HashMap<>();

  private final Rows rows;
  private @Nullable Row ahead;

  TableJobs(String name, Function<List<String>, Table> opener, JobMaker maker) {
    this.name = Texts.oneLine(name);
    this.maker = maker;
    List<String> required = maker.namingFields(usual -> false);
    Table table = opener.apply(required);
    Columns columns = table.columns();
    keys = columns.distinctNames();
    for (String field : maker.namingFields(columns::has)) {
      try {
        naming.put(field, columns.indexOf(field));
      } catch (BadInput e) {
        String option = required.contains(field) ? "" : " with --id-field";
        throw new BadInput(this.name + ": " + e.getMessage() + option);
      }
    }
    rows = table.rows();
  }

  @Override
  public boolean hasNext() {
    while (ahead == null && rows.hasNext()) {
      Row row = rows.next();
      ahead = row.isEmpty() ? null : row;
    }
    return ahead != null;
  }

  @Override
  public Input next() {
    Row row = hasNext() ? ahead : null;
    if (row == null) {
      throw new NoSuchElementException();
    }
    ahead = null;
    String origin = name + ":" + row.number();
    try {
      return new Input(job(row), origin);
    } catch (BadInput e) {
      throw new BadInput(origin + ": " + e.getMessage());
    }
  }

  private NewJob job(Row row) {
    ObjectNode payload = Json.MAPPER.createObjectNode();
    for (int i = 0; i < keys.size(); i++) {
      payload.put(keys.get(i), row.text(i));
    }
    Map<String, String> fields = new HashMap<>();
    naming.forEach((field, column) -> fields.put(field, row.text(column).strip()));
    fields.values().removeIf(String::isEmpty);
    return maker.make(Replies.json(payload), fields);
  }

  @Override
  public void close() {
    rows.close();
  }
}
