package io.waybill.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.fuzz.Sample;
import io.waybill.fuzz.Target;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;

/** Tables and prompts, for the fuzzer. Each table that opens is also written in every format. */
public final class TableTargets {
  private static final String PARTS = "\n==";

  /** Of those that are written again. A small file can have a million empty rows. */
  private static final int MOST_CELLS = 2000;

  private static final String BOOK =
      """
      _rels/.rels
      <Relationships><Relationship Id='1' Type='x/officeDocument' Target='xl/b.xml'/></Relationships>
      ==xl/_rels/b.xml.rels
      <Relationships><Relationship Id='a' Type='x/worksheet' Target='/xl/1.xml'/>
      <Relationship Id='b' Type='x/styles' Target='styles.xml'/>
      <Relationship Id='c' Type='x/sharedStrings' Target='../xl/t.xml'/></Relationships>
      ==xl/b.xml
      <workbook><workbookPr date1904='1'/><sheet name='One' id='a' state='visible'/><calcPr fullCalcOnLoad='0'/></workbook>
      ==xl/styles.xml
      <styleSheet><numFmts><numFmt numFmtId='170' formatCode='#,##0.00'/></numFmts>
      <cellXfs><xf/><xf numFmtId='170'/><xf numFmtId='14'/><xf numFmtId='46'/></cellXfs></styleSheet>
      ==xl/t.xml
      <sst><si><t>name</t></si><si><r><t>a_x000D_</t></r><rPh><t>b</t></rPh></si></sst>
      ==xl/1.xml
      <worksheet><sheetData>
      <row r='1'><c r='A1' t='s'><v>0</v></c><c t='inlineStr'><is><t>sold</t></is></c></row>
      <row><c r='B2' t='str'><v>May</v></c><c t='str'><v>June</v></c></row>
      <row r='3'><c t='s'><v>1</v></c><c s='1'><v>1234.5</v></c><c s='2'><f>A1</f><v>45000</v></c></row>
      <row r='5'><c t='b'><v>1</v></c><c t='d' s='2'><v>2030-01-31</v></c><c t='d' s='3'><v>T12:30:00</v></c></row>
      <row><c t='e'><v>#N/A</v></c><c><v>7</v></c><c s='3'><v>1.25</v></c></row>
      </sheetData><mergeCell ref='B1:C1'/><mergeCell ref='A1:A2'/></worksheet>""";

  private static Path folder;

  public static final List<Target> ALL =
      List.of(
          Target.of(
              "csv",
              Target.WRITTEN,
              TableTargets::csv,
              "a.csv\n\nname,note,name\nann,\"say \"\"hi\"\",\r\nthen go\",=1+1\n\nbo,-2.5,\n",
              "a.csv\n\n\uFEFFsep=;\nSales in May\n\n;town;sum\n;Köln;1,5\n;Bonn;2\n",
              "a.tsv\n\nid\ttext\n1\t\"open\n2\t5\" disk\n",
              "a.csv\nseparator=|\nquotes=true\nrows=1-2\nencoding=latin1\nnamed=b\n\na|b\nx|y\n1|2"),
          Target.of(
              "jsonl",
              Target.WRITTEN,
              sample -> use(save("a.jsonl", sample.rest()), TableOptions.NONE, List.of()),
              "{\"a\": 1.50, \"b\": \"x\\ny\"}\n\n{\"b\": [true], \"c\": null, \"A\": false}\n{}"),
          Target.of("workbook", Target.WRITTEN, sample -> workbook(zip(sample.rest())), BOOK),
          new Target(
              "workbook-zip",
              Target.WRITTEN,
              sample -> workbook(sample.rest()),
              List.of(zip(BOOK.getBytes(UTF_8)))),
          Target.of(
              "number-format",
              1024,
              TableTargets::numberFormat,
              "-1234.5\n[$€-407] #,##0.00_);[Red](#,##0.00);\"-\"??;@",
              "45000.75\n[$-409]dddd, mmm d yy h:mm:ss.00 AM/PM",
              "1.5\n[h]:mm",
              "0.333\n[>1]# ??/??;[<0]0.0E+00;0%",
              "7\nGeneral\" kg\""),
          Target.of(
              "template",
              Target.WRITTEN,
              TableTargets::template,
              "Sum up {{ Review Text }} for {{a}}{{a}}.\r\nKeep \\{{this}}, {\"b\": {\"c\": $1}} and {{}}"));

  private TableTargets() {}

  private static void csv(Sample sample) throws Exception {
    String name = sample.choice(List.of("a.csv", "a.tsv"));
    Map<String, String> given = sample.pairs();
    TableOptions options =
        new TableOptions(
            given.get("encoding"),
            null,
            given.get("separator"),
            given.containsKey("quotes") ? Boolean.valueOf(given.get("quotes")) : null,
            given.get("rows"));
    Path file = save(name, sample.rest());
    use(file, options, Stream.ofNullable(given.get("named")).toList());
  }

  private static void workbook(byte[] zip) throws Exception {
    use(save("a.xlsx", zip), TableOptions.NONE, List.of());
  }

  private static void use(Path file, TableOptions options, List<String> named) throws Exception {
    Table table = Table.open(file, options, named);
    Columns columns = table.columns();
    List<String> keys = columns.distinctNames();
    assertThat(new HashSet<>(keys)).hasSameSizeAs(columns.names());
    List<Row> rows = new ArrayList<>();
    Target.unrefused(
        () -> {
          try (Rows all = table.rows()) {
            while (all.hasNext()) {
              Row row = all.next();
              if (rows.size() * keys.size() < MOST_CELLS) {
                rows.add(row);
              }
            }
          }
          return rows;
        });
    List<List<Cell>> cells =
        rows.stream()
            .map(row -> IntStream.range(0, keys.size()).mapToObj(row::cell).toList())
            .toList();
    write(new JsonRowWriter(OutputStream.nullOutputStream(), keys), cells);
    checkCsv(cells);
    // Only now and then, since it is much the slowest part.
    if (Files.size(file) % 4 == 0) {
      checkWorkbook(cells);
    }
  }

  /** Another library reads back each text, with at most some apostrophes added, and no formula. */
  private static void checkCsv(List<List<Cell>> rows) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    write(new CsvRowWriter(out, ',', false, true), rows);
    List<CSVRecord> read =
        CSVFormat.RFC4180.parse(new StringReader(out.toString(UTF_8))).getRecords();
    assertThat(read).hasSameSizeAs(rows);
    for (int row = 0; row < rows.size(); row++) {
      for (int column = 0; column < rows.get(row).size(); column++) {
        String text = new String(rows.get(row).get(column).text().getBytes(UTF_8), UTF_8);
        String back = read.get(row).get(column);
        if (!back.replace("'", "").equals(text.replace("'", ""))
            || back.stripLeading().startsWith("=")) {
          throw new AssertionError("'" + text + "' was written as '" + back + "'");
        }
      }
    }
  }

  private static void checkWorkbook(List<List<Cell>> rows) throws Exception {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    List<List<Cell>> headed = new ArrayList<>(List.of(List.of(Cell.of("header"))));
    headed.addAll(rows);
    write(new WorkbookRowWriter(out), headed);
    Path file = save("out.xlsx", out.toByteArray());
    Target.unrefused(
        () -> {
          try (RowReader back = WorkbookFile.of(file, "Sheet1").open()) {
            for (Row row; (row = back.next()) != null; ) {
              List<Cell> written = headed.get((int) row.number() - 1);
              for (int column = 0; column < written.size(); column++) {
                if (written.get(column).value().isTextual()) {
                  assertThat(row.cell(column).text()).isEqualTo(written.get(column).text());
                }
              }
            }
          }
          return file;
        });
  }

  private static void write(RowWriter writer, List<List<Cell>> rows) throws IOException {
    for (List<Cell> row : rows) {
      writer.write(row);
    }
    writer.finish();
  }

  private static void numberFormat(Sample sample) {
    BigDecimal number;
    try {
      number = new BigDecimal(sample.line());
    } catch (NumberFormatException none) {
      return;
    }
    assertThat(new CellFormat(sample.text()).show(number)).isNotNull();
  }

  private static void template(Sample sample) {
    String text = sample.text();
    Template template = Template.parse(text);
    Set<String> asked = new LinkedHashSet<>();
    String rendered =
        template.render(
            field -> {
              asked.add(field);
              return "{{$1\\}}";
            });
    assertThat(List.copyOf(asked)).isEqualTo(template.fields());
    assertThat(asked.isEmpty() || rendered.contains("{{$1\\}}")).isTrue();
    String escaped = text.replace("\r", "").replace("{{", "\\{{");
    assertThat(Template.parse(escaped).render(field -> "?")).isEqualTo(text.replace("\r", ""));
  }

  private static Path save(String name, byte[] content) throws IOException {
    if (folder == null) {
      folder = Files.createTempDirectory("waybill-fuzz");
      folder.toFile().deleteOnExit();
    }
    folder.resolve(name).toFile().deleteOnExit();
    return Files.write(folder.resolve(name), content);
  }

  /** Each part is its name on a line, and then its XML. */
  private static byte[] zip(byte[] parts) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(out)) {
      Set<String> names = new HashSet<>();
      for (String part : new String(parts, ISO_8859_1).split(PARTS, -1)) {
        String[] named = part.split("\n", 2);
        if (named.length == 2 && named[0].length() < 200 && names.add(named[0])) {
          ZipEntry entry = new ZipEntry(named[0]);
          entry.setTimeLocal(LocalDateTime.of(2030, 1, 1, 0, 0));
          zip.putNextEntry(entry);
          zip.write(named[1].getBytes(ISO_8859_1));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toByteArray();
  }
}
