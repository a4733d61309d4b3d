package io.waybill.table;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One pass over every row of a file, titles and header included. It may skip empty ones. */
interface RowReader extends Closeable {
  /** Null after the last. */
  @Nullable Row next() throws IOException;

  /** The next that is not empty. */
  default @Nullable Row nextFilled() throws IOException {
    Row row = next();
    while (row != null && row.isEmpty()) {
      row = next();
    }
    return row;
  }

  /** The rows among which the header is looked for: the first 1,000, or fewer if they are large. */
  default List<Row> sample() throws IOException {
    List<Row> sample = new ArrayList<>();
    long room = 8 << 20;
    for (Row row; sample.size() < 1000 && room > 0 && (row = nextFilled()) != null; ) {
      sample.add(row);
      room -= row.cells().stream().mapToLong(cell -> 64 + cell.value().asText().length()).sum();
    }
    return sample;
  }

  interface Source {
    RowReader open() throws IOException;
  }
}
