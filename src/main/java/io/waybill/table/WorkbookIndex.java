package io.waybill.table;

import io.waybill.table.WorkbookArchive.Link;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.xml.stream.XMLStreamException;

/**
 * What a workbook's sheets have in common.
 *
 * @param texts the part that holds the shared texts
 * @param styles the part that holds the number formats
 * @param from1904 whether its days count from 1904, as those of old Mac workbooks do
 * @param uncalculated whether its writer left the formulas to the program that opens it
 */
record WorkbookIndex(
    List<Sheet> sheets,
    Optional<String> texts,
    Optional<String> styles,
    boolean from1904,
    boolean uncalculated) {

  record Sheet(String name, String part, boolean visible) {}

  static WorkbookIndex of(WorkbookArchive archive) throws IOException, XMLStreamException {
    String book =
        part(archive, archive.links("/"), "officeDocument")
            .orElseThrow(() -> new XMLStreamException("it holds no workbook"));
    List<Link> links = archive.links(book);
    Map<String, Link> byId = new HashMap<>();
    links.forEach(link -> byId.put(link.id(), link));
    List<Sheet> sheets = new ArrayList<>();
    boolean from1904 = false;
    boolean uncalculated = false;
    for (XmlPart xml = archive.read(book); xml.next("workbook"); ) {
      from1904 |= xml.name().equals("workbookPr") && xml.isSet("date1904");
      uncalculated |= xml.name().equals("calcPr") && xml.isSet("fullCalcOnLoad");
      Link link = xml.name().equals("sheet") ? byId.get(xml.attribute("id", "")) : null;
      if (link != null && link.kind().equals("worksheet")) {
        boolean visible = xml.attribute("state", "visible").equals("visible");
        sheets.add(new Sheet(xml.attribute("name", ""), link.part(), visible));
      }
    }
    return new WorkbookIndex(
        sheets,
        part(archive, links, "sharedStrings"),
        part(archive, links, "styles"),
        from1904,
        uncalculated);
  }

  private static Optional<String> part(WorkbookArchive archive, List<Link> links, String kind) {
    return links.stream()
        .filter(link -> link.kind().equals(kind))
        .map(Link::part)
        .findFirst()
        .filter(archive::has);
  }

  /** The number format of each style, in the order by which cells name them. */
  List<CellFormat> formats(WorkbookArchive archive) throws IOException, XMLStreamException {
    List<CellFormat> formats = new ArrayList<>();
    if (styles.isEmpty()) {
      return formats;
    }
    Map<Integer, CellFormat> byId = new HashMap<>();
    for (XmlPart xml = archive.read(styles.get()); xml.next("styleSheet"); ) {
      if (xml.name().equals("numFmts")) {
        while (xml.find("numFmt", "numFmts")) {
          byId.put(formatId(xml), new CellFormat(xml.attribute("formatCode", "")));
        }
      } else if (xml.name().equals("cellXfs")) {
        while (xml.find("xf", "cellXfs")) {
          formats.add(byId.computeIfAbsent(formatId(xml), CellFormat::builtIn));
        }
      }
    }
    return formats;
  }

  private static int formatId(XmlPart xml) {
    return Integer.parseInt(xml.attribute("numFmtId", "0"));
  }
}
