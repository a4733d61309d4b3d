package io.waybill.table;

import java.io.IOException;
import java.util.List;

/** Writes rows in one format, to a stream that it does not close. */
interface RowWriter {
  void write(List<Cell> cells) throws IOException;

  void finish() throws IOException;
}
