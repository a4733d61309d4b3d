package io.waybill.table;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.runtime.text.BadInput;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Writes the rows of a table, if there is one, with more columns after its own. */
public final class TableWriter implements AutoCloseable {
  private final String name;
  private final @Nullable PendingFile file;
  private final RowWriter rows;
  private final int ownColumns;
  private final int addedColumns;

  private TableWriter(
      String name,
      @Nullable PendingFile file,
      OutputStream out,
      FileType type,
      @Nullable Table like,
      List<String> added)
      throws IOException {
    this.name = name;
    this.file = file;
    List<String> names = new ArrayList<>(like == null ? List.of() : like.columns().names());
    ownColumns = names.size();
    addedColumns = added.size();
    names.addAll(added);
    Optional<CsvFile> csv = Optional.ofNullable(like).flatMap(Table::asCsv);
    // A pipe gets a byte order mark only if the input had one.
    boolean marked = file != null || csv.filter(input -> input.text().markBytes() > 0).isPresent();
    char separator =
        csv.filter(input -> FileType.of(input.text().path()).equals(Optional.of(FileType.CSV)))
            .map(CsvFile::separator)
            .orElse(',');
    rows =
        switch (type) {
          case CSV -> new CsvRowWriter(out, separator, marked, file != null);
          case TSV -> new CsvRowWriter(out, '\t', marked, true);
          case XLSX -> new WorkbookRowWriter(out);
          case JSON_LINES -> new JsonRowWriter(out, Columns.of(names).distinctNames());
        };
    if (type != FileType.JSON_LINES) {
      rows.write(cells(like == null ? null : like.header(), added.stream().map(Cell::of).toList()));
    }
  }

  /** In the format that the name gives. The file is not touched until {@link #commit}. */
  public static TableWriter toFile(Path file, @Nullable Table like, List<String> addedColumns) {
    try {
      FileType type =
          FileType.of(file)
              .orElseThrow(() -> new BadInput("its name must end in " + FileType.CHOICES));
      if (like != null && Files.exists(file) && Files.isSameFile(file, like.file())) {
        throw new BadInput("it is the input; choose another name");
      }
      PendingFile pending = new PendingFile(file);
      try {
        return new TableWriter(file.toString(), pending, pending.out(), type, like, addedColumns);
      } catch (IOException | RuntimeException e) {
        pending.discard();
        throw e;
      }
    } catch (IOException | BadInput e) {
      throw FileErrors.writing(file.toString(), e);
    }
  }

  /** Gives {@code file} the bytes of {@code source}, with the same care. */
  public static void copy(Path source, Path file) {
    try {
      PendingFile pending = new PendingFile(file);
      try {
        Files.copy(source, pending.out());
        pending.commit();
      } finally {
        pending.discard();
      }
    } catch (IOException | BadInput e) {
      throw FileErrors.writing(file.toString(), e);
    }
  }

  /** CSV. The stream is flushed by {@link #commit}, and never closed. */
  public static TableWriter toStream(
      OutputStream out, @Nullable Table like, List<String> addedColumns) {
    try {
      return new TableWriter("the output", null, out, FileType.CSV, like, addedColumns);
    } catch (IOException e) {
      throw FileErrors.writing("the output", e);
    }
  }

  /** {@code added} may stop short of the added columns, and the rest are then empty. */
  public void write(@Nullable Row original, List<JsonNode> added) {
    try {
      rows.write(cells(original, added.stream().map(Cell::of).toList()));
    } catch (IOException | UncheckedIOException | BadInput e) {
      throw FileErrors.writing(name, e);
    }
  }

  private List<Cell> cells(@Nullable Row original, List<Cell> added) {
    List<Cell> cells = new ArrayList<>(ownColumns + addedColumns);
    for (int i = 0; i < ownColumns; i++) {
      cells.add(original == null ? Cell.EMPTY : original.cell(i));
    }
    cells.addAll(added);
    cells.addAll(Collections.nCopies(addedColumns - added.size(), Cell.EMPTY));
    return cells;
  }

  public void commit() {
    try {
      rows.finish();
      if (file != null) {
        file.commit();
      }
    } catch (IOException | UncheckedIOException e) {
      throw FileErrors.writing(name, e);
    }
  }

  /** Discards a file that was not committed. */
  @Override
  public void close() {
    try {
      if (file != null) {
        file.discard();
      }
    } catch (IOException e) {
      throw FileErrors.writing(name, e);
    }
  }
}
