package io.waybill.table;

import io.waybill.runtime.text.BadInput;
import org.jspecify.annotations.Nullable;

/**
 * What a user says about a file that is ambiguous. Null leaves it to the file.
 *
 * @param quotes whether a quote at the start of a cell encloses it
 * @param headerRows a row's number, or a range such as {@code 2-3}
 */
public record TableOptions(
    @Nullable String encoding,
    @Nullable String sheet,
    @Nullable String separator,
    @Nullable Boolean quotes,
    @Nullable String headerRows) {
  public static final TableOptions NONE = new TableOptions(null, null, null, null, null);

  public TableOptions {
    if (headerRows != null
        && !(headerRows.matches("\\d{1,9}(-\\d{1,9})?")
            && first(headerRows) >= 1
            && first(headerRows) <= last(headerRows))) {
      throw new BadInput(
          "--header-row is "
              + Columns.quoted(headerRows)
              + "; give a row such as 3, or rows such as 3-4; the first row is 1");
    }
  }

  static int first(String rows) {
    return Integer.parseInt(rows.split("-", 2)[0]);
  }

  static int last(String rows) {
    return Integer.parseInt(rows.substring(rows.indexOf('-') + 1));
  }
}
