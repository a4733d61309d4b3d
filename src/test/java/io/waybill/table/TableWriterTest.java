package io.waybill.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.TextNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableWriterTest {
  @TempDir Path folder;

  @Test
  void csvKeepsItsSeparatorAndItsCellsAndOpensInExcel() throws IOException {
    Table table = open("in.csv", "id;; Prix \n007;\"é\r\nb\";1,50\n\n12345678901234567890;x;-5\n");

    assertThat(copy(table, "out.csv", "ok"))
        .content(UTF_8)
        .isEqualTo(
            "\uFEFFid;; Prix ;answer\r\n007;\"é\r\nb\";1,50;ok\r\n;;;ok\r\n12345678901234567890;x;-5;ok\r\n");
    assertThat(copy(table, "out.tsv", "ok"))
        .content(UTF_8)
        .startsWith("\uFEFFid\t\t Prix \tanswer\r\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      =1+1              | '=1+1
      ` =1+1`           | ' =1+1
      @SUM(A1)          | '@SUM(A1)
      -2+3              | '-2+3
      +A1               | '+A1
      - a point         | '- a point
      -5                | -5
      -1.5E-3           | -1.5E-3
      -$5.00            | -$5.00
      +49 170 123       | +49 170 123
      -                 | -
      a=b               | a=b
      ＝1+1             | '＝1+1
      ＠SUM(A1)         | '＠SUM(A1)
      x;=1+1            | x;'=1+1
      x; -A1;＋A1       | x; '-A1;'＋A1
      1;-5;a-b          | 1;-5;a-b
      """)
  void noCellOfACsvBecomesAFormula(String cell, String written) throws IOException {
    Table table = open("in.csv", "a,b\nx," + cell + "\n");
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (TableWriter writer = TableWriter.toStream(out, table, List.of(cell))) {
      TableTest.forEachRow(table, row -> writer.write(row, List.of(TextNode.valueOf(cell))));
      writer.commit();
    }

    assertThat(out.toString(UTF_8)).isEqualTo("a,b,%1$s\nx,%1$s,%1$s\n".formatted(written));
  }

  @Test
  void noPartOfACellBecomesAFormulaWhereAnotherSeparatorIsExpected() throws IOException {
    String answer = "a,=1;=2\t=3\n=4;\"=5";

    assertThat(written("a,b\n1,2\n", "out.csv", answer)).isEqualTo("a,=1;'=2\t'=3\n'=4;\"'=5");
    assertThat(written("a;b\n1;2\n", "out.csv", answer)).isEqualTo("a,'=1;=2\t'=3\n'=4;\"=5");
    assertThat(written("a,b\n1,2\n", "out.tsv", "list:\n- one")).isEqualTo("list:\n- one");
  }

  private String written(String input, String name, String answer) throws IOException {
    Path file = copy(open("in.csv", input), name, answer);
    return TableTest.column(Table.open(file, TableOptions.NONE), "answer").get(0);
  }

  @Test
  void workbookHoldsAnyTextAsText() throws IOException {
    String answer = "=1+1\n\u0001_x0041_ <😀> ";
    Table table = open("in.jsonl", "{\"n\":12345678901234567890}\n{\"n\":\"007\"}\n{\"n\":-5}\n");

    Table written = Table.open(copy(table, "out.xlsx", answer), TableOptions.NONE);

    assertThat(TableTest.column(written, "answer")).containsOnly(answer);
    assertThat(copy(written, "back.jsonl", ""))
        .content()
        .contains("{\"n\":\"12345678901234567890\"", "{\"n\":\"007\"", "{\"n\":-5");
    try (var zip = new ZipFile(folder.resolve("out.xlsx").toFile())) {
      assertThat(zip.getInputStream(zip.getEntry("xl/worksheets/sheet1.xml")))
          .asString(UTF_8)
          .doesNotContain("<f>")
          .contains("<t xml:space=\"preserve\">=1+1");
    }
  }

  @Test
  void jsonLinesKeepTheirValuesAndTheirGaps() throws IOException {
    Table table = open("in.jsonl", "{\"a\":1.10,\"b\":null}\n{\"c\":[{\"d\":true}]}\n");

    assertThat(copy(table, "out.jsonl", "=x"))
        .hasContent(
            "{\"a\":1.10,\"b\":null,\"answer\":\"=x\"}\n{\"c\":[{\"d\":true}],\"answer\":\"=x\"}\n");
  }

  @Test
  void onlyAWholeOutputReplacesAFileAndNoneReplacesTheInput() throws IOException {
    Table table = open("in.csv", "a,b\n1,2\n");
    Path link = Files.createSymbolicLink(folder.resolve("link.csv"), folder.resolve("in.csv"));
    Path good = Files.writeString(folder.resolve("good.xlsx"), "good");
    Files.setPosixFilePermissions(good, PosixFilePermissions.fromString("rw-------"));

    assertThatThrownBy(() -> copy(table, "link.csv", "")).hasMessageContaining("it is the input");
    assertThatThrownBy(() -> copy(table, "a.pdf", "")).hasMessageContaining("must end in .csv");
    assertThatThrownBy(() -> copy(table, "good.xlsx", "x".repeat(40_000)))
        .hasMessageContaining("row 2 has a cell of more than 32,767");
    assertThat(good).hasContent("good");
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("in.csv", "link.csv", "good.xlsx");
    assertThat(link).hasContent("a,b\n1,2\n");

    assertThat(
            TableTest.column(
                Table.open(copy(table, "good.xlsx", "new"), TableOptions.NONE), "answer"))
        .containsExactly("new");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(good)))
        .isEqualTo("rw-------");
  }

  @Test
  void workbookHoldsAHugeNumberAsText() throws IOException {
    Path file = copy(open("in.jsonl", "{\"n\":1000e2147483647}"), "out.xlsx", "");

    assertThat(TableTest.column(Table.open(file, TableOptions.NONE), "n"))
        .containsExactly("1.000E+2147483650");
  }

  private Table open(String name, String text) throws IOException {
    return Table.open(Files.writeString(folder.resolve(name), text), TableOptions.NONE);
  }

  private Path copy(Table table, String name, String answer) {
    return copy(table, folder.resolve(name), answer);
  }

  static Path copy(Table table, Path file, String answer) {
    try (TableWriter writer = TableWriter.toFile(file, table, List.of("answer"))) {
      TableTest.forEachRow(table, row -> writer.write(row, List.of(TextNode.valueOf(answer))));
      writer.commit();
    }
    return file;
  }
}
