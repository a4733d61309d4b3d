package io.waybill.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.runtime.text.BadInput;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Text files as people save them. */
class TableTest {
  private static final String CLEAN =
      "id,Review Text,price\n007,\"Très\nbon, \"\"non\"\"\",\"1,50\"\n8,ok; fine,-5\n";
  private static final String SEMICOLONS =
      "id;Review Text;price\n007;\"Très\nbon, \"\"non\"\"\";1,50\n8;\"ok; fine\";-5\n";

  @TempDir Path folder;

  static Stream<Arguments> savedForms() {
    return Stream.of(
        Arguments.of("a.csv", CLEAN, UTF_8),
        Arguments.of("a.CSV", "\uFEFF" + CLEAN.replace("\n", "\r\n"), UTF_8),
        Arguments.of("a.csv", SEMICOLONS, UTF_8),
        Arguments.of("a.csv", CLEAN.replaceAll("(?m)^(id|007|8)", ",$1"), UTF_8),
        Arguments.of("a.csv", "sep=;\n" + SEMICOLONS, UTF_8),
        Arguments.of(
            "a.tsv",
            "\uFEFFid\tReview Text\tprice\n007\t\"Très\nbon, \"\"non\"\"\"\t1,50\n8\tok; fine\t-5",
            UTF_16LE),
        Arguments.of("a.csv", "Reviews, by shop\n\n" + SEMICOLONS, UTF_8),
        Arguments.of("a.csv", "Reviews,,\nExported,2024-01-31,\n,,\n" + CLEAN, UTF_8),
        Arguments.of("a.csv", "\n" + CLEAN.replace("\n8", "\n\n,,\n8") + ",,\n\n", UTF_8),
        Arguments.of("a.csv", CLEAN.replace("id,Review Text", " ID ,review\u00A0 text"), UTF_8),
        Arguments.of(
            "a.jsonl",
            "{\"id\":\"007\",\"Review Text\":\"Très\\nbon, \\\"non\\\"\",\"price\":\"1,50\"}\n\n{\"price\":-5,\"id\":8,\"Review Text\":\"ok; fine\"}",
            UTF_8));
  }

  @ParameterizedTest
  @MethodSource("savedForms")
  void everySavedFormGivesTheSameCells(String name, String text, Charset charset)
      throws IOException {
    Table table =
        Table.open(Files.writeString(folder.resolve(name), text, charset), TableOptions.NONE);

    assertThat(column(table, "id")).containsExactly("007", "8");
    assertThat(column(table, "Review Text")).containsExactly("Très\nbon, \"non\"", "ok; fine");
    assertThat(column(table, "PRICE")).containsExactly("1,50", "-5");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      a,b;c/1,2;3                 | any of ',', ';'; say which with --separator
      a,b/1,2/3,4/5,6,7           | row 4 has 3 cells, and the header in row 1 has 2
      a,b/1,2/3,"open/4,5         | row 3 has a quote that is not closed
      //                          | it is empty
      """)
  void whatIsAmbiguousOrBrokenIsRefusedWithItsCause(String lines, String message) {
    assertThatThrownBy(() -> open("a.csv", lines.replace('/', '\n')))
        .isInstanceOf(BadInput.class)
        .hasMessageContaining("a.csv: ")
        .hasMessageContaining(message);
  }

  @Test
  void optionsSettleWhatIsAmbiguous() throws IOException {
    Path file = Files.writeString(folder.resolve("a.csv"), "x,y;z\na,b;c\né,2;3\n", ISO_8859_1);

    assertThatThrownBy(() -> Table.open(file, TableOptions.NONE))
        .hasMessageContaining("--encoding windows-1252");
    assertThat(
            column(Table.open(file, new TableOptions("windows-1252", null, ";", null, "2")), "a,b"))
        .containsExactly("é,2");
  }

  @Test
  void separatorOrQuoteInProseIsText() throws IOException {
    assertThat(column(open("a.csv", "review\ngood\nnice; really\nbad\n"), "review"))
        .containsExactly("good", "nice; really", "bad");
    assertThat(column(open("a.tsv", "id\treview\n1\t\"Great\" buy, yes\n2\t\"ok\n"), "review"))
        .containsExactly("\"Great\" buy, yes", "\"ok");
  }

  @ParameterizedTest
  @CsvSource({
    "id>review/1>\"Great/2>fine/3>a screen of 15\", 3",
    "id>review>note/1>\"Great>a/2>fine/3>15\">b, 3",
    "id>review>size/1>\"Great>15\", 1",
    "review/\"Great/fine/15\", 3"
  })
  void quotesThatMayHaveJoinedCellsOfATsvAreLeftToAnOption(String lines, int rows)
      throws IOException {
    Path file =
        Files.writeString(folder.resolve("a.tsv"), lines.replace('/', '\n').replace('>', '\t'));

    assertThatThrownBy(() -> Table.open(file, TableOptions.NONE))
        .hasMessageContainingAll("a quote in row 2", "--no-quotes");
    assertThat(column(Table.open(file, new TableOptions(null, null, null, false, null)), "review"))
        .hasSize(rows)
        .startsWith("\"Great");
    assertThat(column(Table.open(file, new TableOptions(null, null, null, true, null)), "review"))
        .singleElement()
        .asString()
        .endsWith("15");
  }

  @Test
  void quotedTabThatNoColumnCouldTakeIsText() throws IOException {
    assertThat(column(open("a.tsv", "id\tcode\n1\t\"a\tb\"\n"), "code")).containsExactly("a\tb");
  }

  @Test
  void columnsOfOneNameAreToldApartByTheirPlaceOrNumber() throws IOException {
    Columns columns = open("a.csv", "Id,item,Id\n1,nail,2\n").columns();

    assertThatThrownBy(() -> columns.indexOf("id")).hasMessageContaining("'column 1', 'column 3'");
    assertThat(columns.indexOf("column 1")).isZero();
    assertThat(columns.indexOf("id_2")).isEqualTo(2);
    assertThat(open("b.csv", "x,x_3" + ",x".repeat(15_999)).columns().distinctNames())
        .startsWith("x", "x_3", "x_2", "x_4")
        .endsWith("x_16001");
  }

  @Test
  void rowsKeepTheirNumbersAndTheEmptyOnesBetweenThem() throws IOException {
    List<String> rows = new ArrayList<>();
    forEachRow(
        open("a.csv", "Title\n\na,b\n\"x\ny\",z\n\nlast\n,\n"),
        row -> rows.add(row.number() + " " + row.isEmpty() + " " + row.text(1)));

    assertThat(rows).containsExactly("4 false z", "5 true ", "6 false ");
  }

  @Test
  void columnsAreFoundLooselyButNeverGuessed() throws IOException {
    Columns columns = open("a.csv", ",Note,note,x,x,Answer,answer_2\n1,2,3,4,5,6,7\n").columns();

    assertThat(open("b.csv", ",a,b\n,1,2\n").columns().names()).containsExactly("a", "b");
    assertThat(columns.indexOf("note")).isEqualTo(2);
    assertThat(columns.unused("answer")).isEqualTo("answer_3");
    assertThat(columns.distinctNames()).startsWith("column 1", "Note", "note", "x", "x_2");
    assertThatThrownBy(() -> columns.indexOf("x"))
        .hasMessageStartingWith("more than one column is called 'x'");
    assertThatThrownBy(() -> columns.indexOf("nope"))
        .hasMessageStartingWith("there is no column 'nope'; the columns are 'column 1', 'Note',");
  }

  @Test
  void fileThatChangedBetweenPassesIsRefused() throws IOException {
    Table table = open("a.csv", CLEAN);
    Files.writeString(folder.resolve("a.csv"), CLEAN + "9,more,1\n");

    assertThatThrownBy(table::rows).hasMessageContaining("it changed while it was in use");
  }

  @Test
  void templateFillsItsFieldsAndNeverReadsAValue() {
    Template template = Template.parse("{{ a b }}|{{c}}|{{a b}}|\\{{d}}|{\"e\":{\"f\":1}}");

    assertThat(template.fields()).containsExactly("a b", "c");
    assertThat(template.render(Map.of("a b", "{{c}}", "c", "$1\\")::get))
        .isEqualTo("{{c}}|$1\\|{{c}}|{{d}}|{\"e\":{\"f\":1}}");
  }

  @Test
  void exponentThatCannotBeReadIsRefusedWithItsLine() {
    assertThatThrownBy(() -> open("a.jsonl", "{\"a\":1}\n{\"a\":1e99999999999}"))
        .isInstanceOf(BadInput.class)
        .hasMessageContaining("line 2 is not JSON");
  }

  private Table open(String name, String text) throws IOException {
    return Table.open(Files.writeString(folder.resolve(name), text), TableOptions.NONE);
  }

  static List<String> column(Table table, String name) {
    int column = table.columns().indexOf(name);
    List<String> cells = new ArrayList<>();
    forEachRow(
        table,
        row -> {
          if (!row.isEmpty()) {
            cells.add(row.text(column));
          }
        });
    return cells;
  }

  @Test
  void decimalCommaInEveryRowIsNoSeparator() throws IOException {
    Path file =
        Files.writeString(folder.resolve("a.csv"), "text;price\n" + "slow;1,5\n".repeat(60));

    assertThat(Table.open(file, TableOptions.NONE).columns().names())
        .containsExactly("text", "price");
  }

  static void forEachRow(Table table, Consumer<Row> action) {
    try (Rows rows = table.rows()) {
      rows.forEachRemaining(action);
    }
  }
}
