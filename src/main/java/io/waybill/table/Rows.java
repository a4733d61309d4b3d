package io.waybill.table;

import io.waybill.runtime.text.BadInput;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/** One pass over the rows below the header, with the empty ones between them. */
public final class Rows implements Iterator<Row>, AutoCloseable {
  private final Path file;
  private final RowReader reader;
  private final int margin;
  private long number;
  private @Nullable Row ahead;
  private boolean ended;

  Rows(Path file, RowReader reader, long headerRow, int margin) {
    this.file = file;
    this.reader = reader;
    this.number = headerRow;
    this.margin = margin;
  }

  @Override
  public boolean hasNext() {
    try {
      while (!ended && ahead == null) {
        Row row = reader.next();
        ended = row == null;
        ahead = row != null && row.number() > number && !row.isEmpty() ? row : null;
      }
      return !ended;
    } catch (IOException | BadInput e) {
      throw FileErrors.reading(file, e);
    }
  }

  @Override
  public Row next() {
    Row row = hasNext() ? ahead : null;
    if (row == null) {
      throw new NoSuchElementException();
    }
    number++;
    if (row.number() > number) {
      return new Row(number, List.of());
    }
    ahead = null;
    return row.from(margin);
  }

  @Override
  public void close() {
    try {
      reader.close();
    } catch (IOException e) {
      throw FileErrors.reading(file, e);
    }
  }
}
