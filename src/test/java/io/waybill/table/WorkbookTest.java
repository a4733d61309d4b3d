package io.waybill.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.runtime.text.BadInput;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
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
      `# ?/?`                   | 1.5         | 1 1/2
      dd.mm.yyyy                | 45322       | 31.01.2024
      m/d/yy h:mm AM/PM         | 45322.58681 | 1/31/24 2:05 PM
      [$-F800]dddd\\, mmmm d;@  | 45322       | Wednesday, January 31
      yyyy-mm-dd"T"hh:mm:ss     | 45322.9999999 | 2024-02-01T00:00:00
      [h]:mm                    | 1.5         | 36:00
      mm:ss.0                   | 0.001       | 01:26.4
      yyyy-mm-dd                | -1          | -1
      `#\\ ##0`                 | 42          | 42
      @                         | 1234567890123 | 1234567890123
      General" kg"              | 1234567890123 | 1234567890123 kg
      0.0" days"                | 3           | 3.0 days
      0.0\\ \\m                 | 3           | 3.0 m
      0                         | 123456789012345 | 123456789012345
      [<=999]0;000\\-0000       | 5551234     | 555-1234
      yyyy"年"m"月"d"日"        | 46400       | 2027年1月13日
      yyyy-mm-dd;@;@            | 46400       | 2027-01-13
      dd/mm/yyyy;;;@            | 46400       | 13/01/2027
      [$-411]ge.m.d             | 46400       | 2027-01-13
      [$-411]ggge"年"m"月" h:mm | 46400.5     | 2027-01-13 12:00:00
      [$-x-sysdate]dddd, mmmm d | 46400       | Wednesday, January 13
      [$-de-DE]d\\.\\ mmm       | 46400       | 13. Jan
      _-* 0.00\\ "€"_-;\\-* 0.00\\ "€"_-;_-* "-"??\\ "€"_- | -12.5 | -12.50 €
      _-* 0.00\\ "€"_-;\\-* 0.00\\ "€"_-;_-* "-"??\\ "€"_- | 0     | - €
      d/m/bbbb                  | 46400       | 2027-01-13
      [$-107041E]d/m/yyyy       | 46400       | 2027-01-13
      m/d(aaa)                  | 46400       | 2027-01-13
      """)
  void numberIsReadAsTheSheetShowsIt(String code, String value, String shown) throws IOException {
    assertThat(only(new Book().format(164, code), "<c s='1'><v>" + value + "</v></c>"))
        .isEqualTo(shown);
  }

  @ParameterizedTest
  @CsvSource({
    "50, 0.0, 42.0",
    "14, 0.0, 42.0",
    "50, , 1900-02-11",
    "14, , 1900-02-11",
    "2, , 42.00",
    "7, , 42.00",
    "99, , 42"
  })
  void formatThatTheFileSpellsOutWinsOverItsId(int id, String code, String shown)
      throws IOException {
    assertThat(only(new Book().format(id, code), "<c s='1'><v>42</v></c>")).isEqualTo(shown);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      <c s='3'><v>42</v></c>                                                     | 42
      <c t='inlineStr'>~<is>~<t>nail</t>~</is>~</c>                              | nail
      <c t='inlineStr'><is><r>~<t>na</t></r>~<r><t>il</t></r></is></c>           | nail
      <c t='s'>~<v>1</v>~</c>                                                    | 釘_x0041_
      <c t='b'><v>1</v></c>                                                      | TRUE
      <c t='e'><f>1/0</f><v>#DIV/0!</v></c>                                      | #DIV/0!
      <c><f>1-1</f><v>0</v></c>                                                  | 0
      <c t='str'><f>T(1)</f><v/></c>                                             | ``
      """)
  void cellIsReadHoweverItsXmlIsLaidOutAndWithNoStyles(String xml, String text) throws IOException {
    Book book = new Book().sharedTexts("<si/><si> <t>釘_x005F_x0041_</t> <rPh><t>くぎ</t></rPh></si>");

    assertThat(only(book, xml.replace("~", "\n   "))).isEqualTo(text);
  }

  @Test
  void formulaThatWasNeverCalculatedIsRefusedWhereItIsUsed() throws IOException {
    Book script = new Book().row("item", "qty", "twice").row("nail", "2", "<c><f>B2*2</f><v/></c>");
    Table table = open(script.save(folder.resolve("a.xlsx")), null);

    assertThat(TableTest.column(table, "item")).containsExactly("nail");
    assertThatThrownBy(() -> TableTest.column(table, "twice"))
        .isInstanceOf(BadInput.class)
        .hasMessageContainingAll("cell C2", "open the file in a spreadsheet and save it");
    assertThatThrownBy(
            () ->
                only(
                    new Book().settings("<calcPr fullCalcOnLoad='1'/>"), "<c><f>2</f><v>0</v></c>"))
        .hasMessageContaining("cell B2");
  }

  @Test
  void mergedTextIsInEachOfItsRowsButANumberCountsOnce() throws IOException {
    Book book =
        new Book()
            .row("Regions")
            .row()
            .row("region", "town", "total")
            .row("north", "Hull", "9")
            .row("", "York")
            .row("south", "Rye", "4")
            .row()
            .row("", "Ely")
            .merged("A1:C2", "A6:A7", "A4:A5", "C4:C5");
    Table table = open(book.save(folder.resolve("a.xlsx")), null);

    assertThat(TableTest.column(table, "region")).containsExactly("north", "north", "south", "");
    assertThat(TableTest.column(table, "total")).containsExactly("9", "", "4", "");
  }

  @Test
  void strictOpenXmlAndDatesFrom1904AreRead() throws IOException {
    String day = "<c s='1' t='d'><v>2027-01-13</v></c>";
    String noon = "<c s='1' t='d'><v>12:00:00</v></c>";
    Book mac = new Book().settings("<workbookPr date1904='true'/>").format(14, null);

    assertThat(only(new Book().strict().format(164, "d.m.yyyy"), day)).isEqualTo("13.1.2027");
    assertThat(only(new Book().strict().format(20, null), noon)).isEqualTo("12:00");
    assertThat(only(new Book().strict(), day)).isEqualTo("2027-01-13");
    assertThat(only(mac, "<c s='1'><v>44938</v></c>")).isEqualTo("2027-01-13");
  }

  @Test
  void entitiesAndCellsThatNoSheetHasAreRefused() throws IOException {
    Path other = Files.writeString(folder.resolve("other.txt"), "private");
    Book entity = new Book().prolog("<!DOCTYPE w [<!ENTITY e SYSTEM '" + other.toUri() + "'>]>");

    assertThatThrownBy(() -> only(entity, "&e;")).hasMessageContaining("DOCTYPE");
    for (String cell :
        List.of("<c r='ZZZZZZ2'><v>1</v></c>", "<c t='s'><v>7</v></c>", "<c><v>x</v></c>", "<c>")) {
      assertThatThrownBy(() -> only(new Book(), cell))
          .isInstanceOf(BadInput.class)
          .hasMessageContaining("the workbook cannot be read");
    }
  }

  /** The text of a cell, as the only one of its column. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      <c/></row><row r='2000000'><c><v>1</v></c> | row 2000000 is outside the sheet
      <c s='-1'><v>1</v></c>                        | '-1' is not a count
      <c t='s'><v>-1</v></c>                        | '-1' is not a count
      """)
  void placeThatNoSheetHasIsRefused(String cell, String words) {
    assertThatThrownBy(() -> only(new Book(), cell))
        .isInstanceOf(BadInput.class)
        .hasMessageContaining(words);
  }

  @Test
  void numberThatNoSpreadsheetHoldsIsShownPlainOrRefused() throws IOException {
    assertThat(only(new Book(), "<c><v>1000e2147483647</v></c>")).isEqualTo("1.000E+2147483650");
    assertThatThrownBy(() -> only(new Book(), "1" + "0".repeat(10_000)))
        .hasMessageContaining("more than 10,000 digits");
  }

  @Test
  void linkToNoPathIsPassedOver() throws IOException {
    assertThat(only(new Book().linked("styles", "urn:none"), "7")).isEqualTo("7");
  }

  private String only(Book book, String cell) throws IOException {
    Path file = book.row("key", "cell").row("1", cell).save(folder.resolve("one.xlsx"));
    return TableTest.column(open(file, null), "cell").get(0);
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
    assertThatThrownBy(() -> WorkbookArchive.checkSize(stating(1000), 999))
        .hasMessageContaining("of the heap");
    assertThatThrownBy(() -> open(stating(1000), null)).isInstanceOf(BadInput.class);
    assertThatThrownBy(() -> open(text, null)).hasMessageContaining("it is not an .xlsx workbook");
  }

  @Test
  void archiveWhoseCommentIsNotUtf8IsRefusedInWords() throws IOException {
    Path file = folder.resolve("commented.xlsx");
    try (var zip = new ZipOutputStream(Files.newOutputStream(file), ISO_8859_1)) {
      ZipEntry entry = new ZipEntry("xl/workbook.xml");
      entry.setComment("caf\u00e9");
      zip.putNextEntry(entry);
    }

    assertThatThrownBy(() -> open(file, null))
        .isInstanceOf(BadInput.class)
        .hasMessageContaining("save it again");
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
    return Table.open(file, new TableOptions(null, sheet, null, null, null));
  }
}
