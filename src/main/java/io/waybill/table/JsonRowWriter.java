package io.waybill.table;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.waybill.runtime.text.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/** An object on each line. */
final class JsonRowWriter implements RowWriter {
  private final OutputStream out;
  private final List<String> fields;

  JsonRowWriter(OutputStream out, List<String> fields) {
    this.out = out;
    this.fields = fields;
  }

  @Override
  public void write(List<Cell> cells) throws IOException {
    ObjectNode line = Json.MAPPER.createObjectNode();
    for (int i = 0; i < cells.size(); i++) {
      Cell cell = cells.get(i);
      if (cell.formatCode() != null) {
        // The number behind a date, or behind 007, means nothing without its format.
        line.put(fields.get(i), cell.text());
      } else if (!cell.value().isMissingNode()) {
        line.set(fields.get(i), cell.value());
      }
    }
    out.write(Json.MAPPER.writeValueAsBytes(line));
    out.write('\n');
  }

  @Override
  public void finish() {}
}
