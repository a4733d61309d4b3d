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

  /** The rows from which a file's layout is judged: the first that are not empty. */
  default List<Row> sample() throws IOException {
    List<Row> sample = new ArrayList<>();
    for (Row row; sample.size() < 50 && (row = next()) != null; ) {
      if (!row.isEmpty()) {
        sample.add(row);
      }
    }
    return sample;
  }

  interface Source {
    RowReader open() throws IOException;
  }
}
