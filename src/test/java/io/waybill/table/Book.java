package io.waybill.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** A workbook of one sheet that is written as XML, for the forms that no one library saves. */
public final class Book {
  private String main = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
  private String links = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  private final Map<String, String> parts = new LinkedHashMap<>();
  private final StringBuilder rows = new StringBuilder();
  private final StringBuilder merges = new StringBuilder();
  private String settings = "";
  private String prolog = "";
  private String otherLinks = "";

  /** Each cell is a number, a text, empty, or its own XML. */
  public Book row(String... cells) {
    rows.append("<row>");
    for (String cell : cells) {
      if (cell.startsWith("<")) {
        rows.append(cell);
      } else if (cell.isEmpty()) {
        rows.append("<c/>");
      } else if (cell.matches("\\d+")) {
        rows.append("<c><v>" + cell + "</v></c>");
      } else {
        rows.append("<c t='inlineStr'><is><t>" + cell + "</t></is></c>");
      }
    }
    rows.append("</row>");
    return this;
  }

  Book merged(String... ranges) {
    for (String range : ranges) {
      merges.append("<mergeCell ref='" + range + "'/>");
    }
    return this;
  }

  /** The format of cells with {@code s='1'}. A null {@code code} leaves it to the id. */
  public Book format(int id, String code) {
    String own =
        code == null
            ? ""
            : "<numFmt numFmtId='%d' formatCode='%s'/>".formatted(id, code.replace("<", "&lt;"));
    parts.put(
        "styles",
        """
        <styleSheet><numFmts>%s</numFmts><cellStyleXfs><xf numFmtId='9'/></cellStyleXfs>
        <cellXfs><xf numFmtId='0'/><xf numFmtId='%d'/></cellXfs>
        <dxfs><dxf><numFmt numFmtId='%2$d' formatCode='0.00000'/></dxf></dxfs></styleSheet>"""
            .formatted(own, id));
    return this;
  }

  Book sharedTexts(String items) {
    parts.put("sharedStrings", "<sst>" + items + "</sst>");
    return this;
  }

  Book settings(String xml) {
    settings = xml;
    return this;
  }

  Book prolog(String xml) {
    prolog = xml;
    return this;
  }

  /** A link from the workbook to a part that the archive need not hold. */
  Book linked(String kind, String target) {
    otherLinks += link(kind, target);
    return this;
  }

  Book strict() {
    main = "http://purl.oclc.org/ooxml/spreadsheetml/main";
    links = "http://purl.oclc.org/ooxml/officeDocument/relationships";
    return this;
  }

  public Path save(Path file) throws IOException {
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file))) {
      StringBuilder related =
          new StringBuilder(link("worksheet", "/xl/worksheets/one.xml") + otherLinks);
      for (Map.Entry<String, String> part : parts.entrySet()) {
        related.append(link(part.getKey(), part.getKey() + ".xml"));
        put(zip, "xl/" + part.getKey() + ".xml", part.getValue());
      }
      put(zip, "_rels/.rels", relationships(link("officeDocument", "xl/workbook.xml")));
      put(zip, "xl/_rels/workbook.xml.rels", relationships(related.toString()));
      put(
          zip,
          "xl/workbook.xml",
          "<workbook xmlns='%s' xmlns:r='%s'>%s<sheets><sheet name='One' sheetId='1' r:id='worksheet'/></sheets></workbook>"
              .formatted(main, links, settings));
      put(
          zip,
          "xl/worksheets/one.xml",
          "%s<worksheet xmlns='%s'><sheetData>%s</sheetData><mergeCells>%s</mergeCells></worksheet>"
              .formatted(prolog, main, rows, merges));
    }
    return file;
  }

  private String link(String kind, String target) {
    return "<Relationship Id='%s' Type='%s/%1$s' Target='%s'/>".formatted(kind, links, target);
  }

  private static String relationships(String links) {
    return "<Relationships>" + links + "</Relationships>";
  }

  private static void put(ZipOutputStream zip, String name, String xml) throws IOException {
    zip.putNextEntry(new ZipEntry(name));
    zip.write(xml.getBytes(UTF_8));
  }
}
