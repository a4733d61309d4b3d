package io.waybill.table;

import io.waybill.runtime.text.BadInput;
import org.jspecify.annotations.Nullable;

/** What a user says about a file that is ambiguous. Null leaves it to the file. */
public record TableOptions(
    @Nullable String encoding,
    @Nullable String sheet,
    @Nullable String separator,
    @Nullable Integer headerRow) {
  public static final TableOptions NONE = new TableOptions(null, null, null, null);

  public TableOptions {
    if (headerRow != null && headerRow < 1) {
      throw new BadInput("--header-row is " + headerRow + "; the first row is 1");
    }
  }
}
