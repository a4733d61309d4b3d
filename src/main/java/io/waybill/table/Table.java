package io.waybill.table;

import io.waybill.runtime.text.BadInput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A CSV, TSV, workbook or JSON Lines file. It holds no row and no open file. */
public final class Table {
  private final Path file;
  private final BasicFileAttributes opened;
  private final RowReader.Source source;
  private final Header header;
  private final int margin;
  private final Columns columns;

  private record Span(int from, int to) {}

  private Table(
      Path file,
      BasicFileAttributes opened,
      RowReader.Source source,
      Header header,
      int margin,
      List<String> names) {
    this.file = file;
    this.opened = opened;
    this.source = source;
    this.header = header;
    this.margin = margin;
    this.columns = Columns.of(names);
  }

  /** Whether the name is that of a CSV, a TSV or a workbook. */
  public static boolean isTable(Path file) {
    return FileType.of(file).filter(type -> type != FileType.JSON_LINES).isPresent();
  }

  /** For a user who has named no column. */
  public static Table open(Path file, TableOptions options) {
    return open(file, options, List.of());
  }

  /**
   * Reads the whole file once, so that a fault in its last row is known before the first is used.
   *
   * @param named the columns that a prompt or an option asks for, by which the header is known
   */
  public static Table open(Path file, TableOptions options, List<String> named) {
    try {
      BasicFileAttributes opened = Files.readAttributes(file, BasicFileAttributes.class);
      if (!opened.isRegularFile()) {
        throw new BadInput("a table must be a file, not a folder or a pipe");
      }
      FileType type =
          FileType.of(file).orElseThrow(() -> new BadInput("save it as " + FileType.CHOICES));
      if (type == FileType.JSON_LINES) {
        return ofObjects(file, opened, new JsonLinesFile(TextFile.of(file, options.encoding())));
      }
      RowReader.Source source =
          type == FileType.XLSX
              ? WorkbookFile.of(file, options.sheet())
              : CsvFile.of(TextFile.of(file, options.encoding()), type, options);
      Header found = header(source, options.headerRows(), named);
      Row header = found.row();
      Span used = usedColumns(source, header);
      List<String> names =
          IntStream.range(used.from, used.to)
              .mapToObj(
                  i ->
                      header.cell(i).isBlank()
                          ? Columns.place(i - used.from)
                          : header.text(i).strip())
              .toList();
      return new Table(file, opened, source, found, used.from, names);
    } catch (IOException | BadInput e) {
      throw FileErrors.reading(file, e);
    } catch (OutOfMemoryError e) {
      // The workbook reader has no limit on one cell. By now it has let go of what it held.
      throw FileErrors.reading(
          file, new BadInput("it does not fit in memory; raise -Xmx in JAVA_OPTS"));
    }
  }

  private static Table ofObjects(Path file, BasicFileAttributes opened, JsonLinesFile source)
      throws IOException {
    try (RowReader rows = source.open()) {
      while (rows.next() != null) {
        // Any line may bring a new field.
      }
    }
    if (source.fields().isEmpty()) {
      throw new BadInput("it is empty");
    }
    return new Table(
        file,
        opened,
        source,
        Header.of(new Row(0, source.fields().stream().map(Cell::of).toList())),
        0,
        source.fields());
  }

  private static Header header(RowReader.Source source, @Nullable String given, List<String> named)
      throws IOException {
    try (RowReader rows = source.open()) {
      if (given == null) {
        return HeaderRule.find(rows.sample(), named);
      }
      Header header = null;
      for (Row row;
          (row = rows.nextFilled()) != null && row.number() <= TableOptions.last(given); ) {
        if (row.number() >= TableOptions.first(given)) {
          header = header == null ? Header.of(row) : header.over(row);
        }
      }
      if (header == null) {
        throw new BadInput("--header-row is " + given + ", and that row is empty");
      }
      return header;
    }
  }

  /**
   * A column with no name is kept. In a CSV, cells past the header's end mean that a row has
   * slipped.
   */
  private static Span usedColumns(RowReader.Source source, Row header) throws IOException {
    int margin = header.margin();
    int width = header.extent();
    try (RowReader rows = source.open()) {
      for (Row row; (row = rows.next()) != null; ) {
        if (row.number() > header.number() && !row.isEmpty()) {
          margin = Math.min(margin, row.margin());
          width = Math.max(width, row.extent());
          if (source instanceof CsvFile && width > header.cells().size()) {
            throw new BadInput(
                "row "
                    + row.number()
                    + " has "
                    + width
                    + " cells, and the header in row "
                    + header.number()
                    + " has "
                    + header.cells().size()
                    + "; quote each cell that holds the separator, or give --separator or --header-row");
          }
        }
      }
    }
    return new Span(margin, width);
  }

  public Columns columns() {
    return columns;
  }

  /** The row or rows that name the columns, as {@code --header-row} takes them; 0 in JSON Lines. */
  public String headerRows() {
    return header.numbers();
  }

  /**
   * A new pass. It fails if the file has changed, since its rows would no longer be those of the
   * last.
   */
  public Rows rows() {
    try {
      if (Files.size(file) != opened.size()
          || !Files.getLastModifiedTime(file).equals(opened.lastModifiedTime())) {
        throw new BadInput("it changed while it was in use; run the command again");
      }
      return new Rows(file, source.open(), header.row().number(), margin);
    } catch (IOException | BadInput e) {
      throw FileErrors.reading(file, e);
    }
  }

  Path file() {
    return file;
  }

  Row header() {
    return header.row().from(margin);
  }

  Optional<CsvFile> asCsv() {
    return source instanceof CsvFile csv ? Optional.of(csv) : Optional.empty();
  }
}
