package io.waybill.cli;

import io.waybill.cli.output.Terminal;
import io.waybill.runtime.text.Texts;
import io.waybill.table.Table;
import io.waybill.table.TableOptions;
import java.nio.file.Path;
import java.util.List;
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
      names = "--quotes",
      negatable = true,
      description =
          "Whether quotes enclose cells. Default: yes in a CSV; in a TSV, as the file shows.")
  @Nullable Boolean quotes;

  @Option(
      names = "--header-row",
      paramLabel = "N",
      description =
          "The row with the columns' names, or rows such as 2-3. Default: the first below any title.")
  @Nullable String headerRows;

  /** Says so if the header is not just the first row, since that is a judgement. */
  Table open(Path file, List<String> named, Terminal terminal) {
    var options = new TableOptions(encoding, sheet, separator, quotes, headerRows);
    var table = Table.open(file, options, named);
    String rows = table.headerRows();
    if (headerRows == null && !rows.matches("[01]")) {
      terminal.note(
          (rows.contains("-") ? "took rows " : "took row ")
              + rows
              + " of "
              + Texts.oneLine(file.toString())
              + " as the header; --header-row chooses another");
    }
    return table;
  }
}
