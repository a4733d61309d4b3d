package io.waybill.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In these tables, a slash ends a line. */
class HeaderTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      Stock report,,Printed 2 Jan//item,qty,note/nail,1,/bolt,2,x  |          | 3
      Stock report/item,qty/nail,1/bolt,2                          |          | 2
      Port,Code,2024,2025/Dover,DO,1,2                             |          | 1
      item,qty//nail,1/bolt,2                                      |          | 1
      item,note/nail,long//bolt,short/nut,flat                     |          | 1
      ,item/0,nail/1,bolt                                          |          | 1
      ,May,June/north,1,2/south,3,4                                |          | 1
      Stock//item, qty/nail, 1                                     |          | 3
      item,qty,/nail,1,/bolt,2,ask Ann/nut,3,                      |          | 1
      Question,/q1,/q2,a note/q3,/q4,                              | Question | 1
      Trade,by,sea,air/All,of,t,t/Port,Code,2024,2025/Dover,DO,1,2 | port     | 3
      Port//Port,Code/Dover,DO                                     | Port     | 3
      Stock report/item,qty/nail,1/bolt,2                          | mistyped | 2
      """)
  void headerIsTheRowThatIsNamedOrPlain(String lines, String named, String row) throws IOException {
    Path file = csv(lines);

    assertThat(open(file, named == null ? List.of() : List.of(named)).headerRows()).isEqualTo(row);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      a,b/1,2,3/4,5,6                           | row 1 ('a', 'b') or row 2 ('1', '2', '3')
      review/good, yes/bad, no                  | row 1 ('review') or row 2 ('good', 'yes')
      review/good/fine/bad, no                  | row 1 ('review') or row 4 ('bad', 'no')
      Title//review/good                        | row 1 ('Title') or row 3 ('review')
      Question,/q1,/q2,a note/q3,/q4,           | row 1 ('Question') or row 3 ('q2', 'a note')
      Question,/q1,//q2,a note/q3,/q4,          | row 1 ('Question') or row 4 ('q2', 'a note')
      Stock,Printed today//item,qty/nail,1      | row 1 ('Stock', 'Printed today') or row 3 ('item', 'qty')
      Day,2027-01-02/By,Ann//item,qty/nail,1    | row 1 ('Day', '2027-01-02') or row 4 ('item', 'qty')
      Stock,,Printed/item,qty,note/nail,1,x     | row 1 ('Stock', 'Printed') or row 2 ('item', 'qty', 'note')
      ,t,t/Port,2024,2025/Dover,1,2             | row 1 ('t', 't') or row 2 ('Port', '2024', '2025')
      """)
  void otherwiseTheLikelyRowsAreShown(String lines, String rows) throws IOException {
    Path file = csv(lines);

    assertThatThrownBy(() -> open(file, List.of()))
        .hasMessageContaining("the header may be " + rows + "; say which with --header-row");
  }

  @Test
  void headerBelowManyNotesIsOfferedOrFoundByAName() throws IOException {
    Path file = csv("A note/Source,the port/".repeat(40) + "item,qty,place/" + "a,1,b/".repeat(9));

    assertThatThrownBy(() -> open(file, List.of()))
        .hasMessageContaining("row 81 ('item', 'qty', 'place')");
    assertThat(open(file, List.of("qty", "item")).headerRows()).isEqualTo("81");
  }

  @Test
  void mergedNameStandsBeforeEachNameBelowIt() throws IOException {
    Book two =
        new Book()
            .row("Sales")
            .row("item", "sold", "", "note")
            .row("", "May", "June")
            .row("nail", "1", "2", "x")
            .merged("A1:D1", "A2:A3", "B2:C2");
    Table table = open(two.save(folder.resolve("two.xlsx")), List.of());
    assertThat(table.columns().names()).containsExactly("item", "sold May", "sold June", "note");
    assertThat(table.headerRows()).isEqualTo("2-3");
    assertThat(TableTest.column(table, "sold June")).containsExactly("2");
    assertThat(TableWriterTest.copy(table, folder.resolve("out.csv"), "a"))
        .content()
        .contains("item,sold May,sold June,note,answer\r\nnail,");

    Book three =
        new Book()
            .row("", "2026")
            .row("", "in", "", "out")
            .row("item", "kg", "m", "kg", "m")
            .row("nail", "1", "2", "3", "4")
            .merged("B1:E1", "B2:C2", "D2:E2");
    assertThat(open(three.save(folder.resolve("three.xlsx")), List.of()).columns().names())
        .containsExactly("item", "2026 in kg", "2026 in m", "2026 out kg", "2026 out m");
  }

  @Test
  void rowBelowAMergedNameThatMayBeDataIsLeftToTheOption() throws IOException {
    Path file =
        new Book()
            .row("shop", "owner")
            .row("town", "first", "last")
            .row("Ely", "Ann", "Lee")
            .merged("B1:C1")
            .save(folder.resolve("a.xlsx"));

    assertThatThrownBy(() -> open(file, List.of())).hasMessageContaining("--header-row");
    assertThat(given(file, "1").columns().names()).containsExactly("shop", "owner", "column 3");
    assertThat(given(file, "1-2").columns().names())
        .containsExactly("shop town", "owner first", "owner last");
    assertThatThrownBy(() -> given(file, "2-1")).hasMessageContaining("--header-row is '2-1'");
    assertThatThrownBy(() -> given(file, "9")).hasMessageContaining("that row is empty");
  }

  private Path csv(String lines) throws IOException {
    return Files.writeString(folder.resolve("a.csv"), lines.replace('/', '\n'));
  }

  private static Table open(Path file, List<String> named) {
    return Table.open(file, TableOptions.NONE, named);
  }

  private static Table given(Path file, String rows) {
    return Table.open(file, new TableOptions(null, null, null, null, rows));
  }
}
