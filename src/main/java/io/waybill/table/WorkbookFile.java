package io.waybill.table;

import io.waybill.runtime.text.BadInput;
import io.waybill.table.WorkbookIndex.Sheet;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.xml.stream.XMLStreamException;
import org.jspecify.annotations.Nullable;

/** One sheet of an {@code .xlsx} file. */
record WorkbookFile(Path path, WorkbookIndex index, Sheet sheet, List<Merges.Range> merged)
    implements RowReader.Source {

  static WorkbookFile of(Path path, @Nullable String wanted) throws IOException {
    WorkbookArchive.checkSize(path, Runtime.getRuntime().maxMemory() / 3);
    try (WorkbookArchive archive = new WorkbookArchive(path)) {
      WorkbookIndex index = WorkbookIndex.of(archive);
      Sheet sheet = choose(path, index, wanted);
      // They come after the rows, so they take a pass of their own.
      return new WorkbookFile(path, index, sheet, Merges.read(archive.read(sheet.part())));
    } catch (XMLStreamException | RuntimeException e) {
      throw WorkbookArchive.damaged(e);
    }
  }

  private static Sheet choose(Path path, WorkbookIndex index, @Nullable String wanted)
      throws IOException {
    List<Sheet> fitting = new ArrayList<>();
    for (Sheet each : index.sheets()) {
      if (each.name().equals(wanted)) {
        return each;
      } else if (wanted == null
          ? each.visible() && new WorkbookFile(path, index, each, List.of()).holdsSomething()
          : Columns.key(wanted).equals(Columns.key(each.name()))) {
        fitting.add(each);
      }
    }
    if (fitting.size() == 1) {
      return fitting.get(0);
    } else if (fitting.size() > 1) {
      throw new BadInput("it has the sheets " + listed(fitting) + "; choose one with --sheet");
    }
    throw new BadInput(
        wanted == null
            ? "it is empty"
            : "--sheet is "
                + Columns.quoted(wanted)
                + ", and its sheets are "
                + listed(index.sheets()));
  }

  private static String listed(List<Sheet> sheets) {
    return Columns.listed(sheets.stream().map(Sheet::name).toList());
  }

  private boolean holdsSomething() throws IOException {
    try (RowReader rows = open()) {
      return rows.nextFilled() != null;
    }
  }

  @Override
  public RowReader open() throws IOException {
    WorkbookArchive archive = new WorkbookArchive(path);
    try {
      return new SheetReader(archive, index, sheet, new Merges(merged));
    } catch (IOException | XMLStreamException | RuntimeException e) {
      archive.close();
      throw WorkbookArchive.damaged(e);
    }
  }
}
