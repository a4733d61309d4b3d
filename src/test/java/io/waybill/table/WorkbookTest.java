package io.waybill.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.runtime.text.BadInput;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.dhatim.fastexcel.VisibilityState;
import org.dhatim.fastexcel.Workbook;
import org.dhatim.fastexcel.Worksheet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkbookTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      General                   | 0.30000000000000004 | 0.3
      General                   | 1.23456789012345E14 | 123456789012345
      000                       | 7           | 007
      000\\-0000                | 123456      | 012-3456
      `#,##0.00\\ "€"`          | -1234.505   | -1,234.51 €
      [$$-409]0.0;[Red](0.0)    | 2           | $2.0
      0.0;[Red](0.0)            | -2          | (2.0)
      0.0;-0.0;"-"??            | 0           | -
      0.0%                      | 0.256       | 25.6%
      0.00E+00                  | 12345       | 1.23E+04
      0.0,,"M"                  | 2500000     | 2.5M
      `# ?/?`                   | 1.5         | 1.5
      dd.mm.yyyy                | 45322       | 31.01.2024
      m/d/yy h:mm AM/PM         | 45322.58681 | 1/31/24 2:05 PM
      [$-F800]dddd\\, mmmm d;@  | 45322       | Wednesday, January 31
      yyyy-mm-dd"T"hh:mm:ss     | 45322.9999999 | 2024-02-01T00:00:00
      [h]:mm                    | 1.5         | 36:00
      mm:ss.0                   | 0.001       | 01:26.4
      yyyy-mm-dd                | -1          | -1
      """)
  void numberIsReadAsTheSheetShowsIt(String code, BigDecimal value, String shown) {
    assertThat(new CellFormat(code).show(value)).isEqualTo(shown);
  }

  @Test
  void datesAndPaddedNumbersComeBackWithTheirValuesAndFormats() throws IOException {
    Path file = folder.resolve("in.xlsx");
    try (OutputStream out = Files.newOutputStream(file);
        Workbook book = new Workbook(out, "test", null)) {
      book.newWorksheet("Empty");
      Worksheet sheet = book.newWorksheet("Data");
      sheet.value(0, 0, "A title");
      sheet.value(2, 0, "day");
      sheet.value(2, 1, "code");
      sheet.value(4, 0, LocalDate.of(2024, 1, 31));
      sheet.style(4, 0).format("dd.mm.yyyy").set();
      sheet.value(4, 1, 7);
      sheet.style(4, 1).format("000").set();
      Worksheet hidden = book.newWorksheet("Lists");
      hidden.value(0, 0, "x");
      hidden.setVisibilityState(VisibilityState.HIDDEN);
    }

    Table written =
        open(TableWriterTest.copy(open(file, null), folder.resolve("out.xlsx"), "a"), null);

    List<Cell> cells = new ArrayList<>();
    TableTest.forEachRow(written, row -> cells.addAll(row.number() == 3 ? row.cells() : List.of()));
    assertThat(cells).extracting(Cell::text).containsExactly("31.01.2024", "007", "a");
    assertThat(cells).extracting(cell -> cell.value().asInt()).startsWith(45322, 7);
  }

  @Test
  void severalSheetsNeedAChoice() throws IOException {
    Path file = folder.resolve("in.xlsx");
    try (OutputStream out = Files.newOutputStream(file);
        Workbook book = new Workbook(out, "test", null)) {
      book.newWorksheet("Q1").value(0, 0, "one");
      book.newWorksheet("Q2").value(0, 0, "two");
    }

    assertThatThrownBy(() -> open(file, null))
        .hasMessageEndingWith("'Q1', 'Q2'; choose one with --sheet");
    assertThatThrownBy(() -> open(file, "Q3")).hasMessageEndingWith("its sheets are 'Q1', 'Q2'");
    assertThat(open(file, "q2").columns().names()).containsExactly("two");
  }

  @Test
  void workbookThatUnpacksTooFarOrIsNoneIsRefused() throws IOException {
    Path text = Files.writeString(folder.resolve("text.xlsx"), "a,b\n");

    assertThatThrownBy(() -> open(stating(Integer.MAX_VALUE), null))
        .hasMessageContaining("limit of 1 GiB");
    assertThatThrownBy(() -> open(stating(10), null))
        .hasMessageContaining("more than the size that it states");
    assertThatThrownBy(() -> WorkbookFile.checkSize(stating(1000), 999))
        .hasMessageContaining("of the heap");
    assertThatThrownBy(() -> open(stating(1000), null)).isInstanceOf(BadInput.class);
    assertThatThrownBy(() -> open(text, null)).hasMessageContaining("it is not an .xlsx workbook");
  }

  /** An archive of 1,000 bytes whose directory gives that size. */
  private Path stating(int size) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      zip.putNextEntry(new ZipEntry("xl/sharedStrings.xml"));
      zip.write(new byte[1000]);
    }
    ByteBuffer archive = ByteBuffer.wrap(bytes.toByteArray()).order(ByteOrder.LITTLE_ENDIAN);
    int directory = archive.getInt(archive.limit() - 6);
    byte[] changed = new byte[archive.limit()];
    archive.putInt(directory + 24, size).get(changed);
    return Files.write(folder.resolve("packed.xlsx"), changed);
  }

  private static Table open(Path file, String sheet) {
    return Table.open(file, new TableOptions(null, sheet, null, null));
  }
}
