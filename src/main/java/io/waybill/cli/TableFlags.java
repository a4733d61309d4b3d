package io.waybill.cli;

import io.waybill.cli.output.Terminal;
import io.waybill.runtime.text.Texts;
import io.waybill.table.Table;
import io.waybill.table.TableOptions;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of every command that reads a table. */
final class TableFlags {
  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description =
          "A table's encoding, such as windows-1252. Default: UTF-8, or its byte order mark's.")
  @Nullable String encoding;

  @Option(
      names = "--sheet",
      paramLabel = "NAME",
      description = "The sheet, if a workbook has several.")
  @Nullable String sheet;

  @Option(
      names = "--separator",
      paramLabel = "C",
      description = "The character between cells, or tab. Default: the one that the file uses.")
  @Nullable String separator;

  @Option(
      names = "--header-row",
      paramLabel = "N",
      description = "The row with the columns' names. Default: the first below any title.")
  @Nullable Integer headerRow;

  /** Says so if rows above the header are left out, since that is a judgement. */
  Table open(Path file, Terminal terminal) {
    var table = Table.open(file, new TableOptions(encoding, sheet, separator, headerRow));
    if (headerRow == null && table.headerRow() > 1) {
      terminal.note(
          "took row "
              + table.headerRow()
              + " of "
              + Texts.oneLine(file.toString())
              + " as the header; --header-row chooses another");
    }
    return table;
  }
}
