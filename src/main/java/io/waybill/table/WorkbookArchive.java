package io.waybill.table;

import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import javax.xml.stream.XMLStreamException;

/** The zip file that a workbook is, with the links between its parts. */
final class WorkbookArchive implements Closeable {
  private static final long MAX_UNPACKED_BYTES = 1L << 30;

  /** {@code kind} is the last word of its type, such as {@code worksheet}. */
  record Link(String id, String kind, String part) {}

  private final ZipFile zip;

  WorkbookArchive(Path path) throws IOException {
    zip = new ZipFile(path.toFile());
  }

  /**
   * The sheets are streamed, but their shared texts and styles are held, up to {@code maxHeld}
   * bytes.
   */
  static void checkSize(Path path, long maxHeld) throws IOException {
    try (ZipFile zip = new ZipFile(path.toFile())) {
      List<? extends ZipEntry> parts = zip.stream().toList();
      if (parts.stream().mapToDouble(ZipEntry::getSize).sum() > MAX_UNPACKED_BYTES) {
        throw new BadInput("it unpacks to more than the limit of 1 GiB; save the sheet as CSV");
      }
      byte[] discarded = new byte[1 << 16];
      for (ZipEntry part : parts) {
        if (part.getSize() > maxHeld
            && part.getName().matches("(?i).*(sharedStrings|styles)[^/]*")) {
          throw new BadInput(
              "its texts take "
                  + (part.getSize() >> 20)
                  + " MiB, more than a third of the heap; save the sheet as CSV, or raise -Xmx in JAVA_OPTS");
        }
        // The stated size is only the file's word.
        try (InputStream bytes = zip.getInputStream(part)) {
          long left = part.getSize();
          for (int read; (read = bytes.read(discarded)) >= 0; ) {
            left -= read;
            if (left < 0) {
              throw new BadInput("it unpacks to more than the size that it states");
            }
          }
        }
      }
    } catch (EOFException | RuntimeException e) {
      throw damaged(e);
    } catch (ZipException e) {
      throw new BadInput(
          "it is not an .xlsx workbook, is damaged, or has a password; save it again as .xlsx or CSV");
    }
  }

  static BadInput damaged(Exception cause) {
    return cause instanceof BadInput known
        ? known
        : new BadInput(
            "the workbook cannot be read ("
                + Texts.rootMessage(cause)
                + "); save it again as .xlsx or CSV");
  }

  boolean has(String part) {
    return zip.stream().anyMatch(entry -> isCalled(entry, part));
  }

  /** It is closed with the archive. */
  XmlPart read(String part) throws IOException, XMLStreamException {
    ZipEntry entry =
        zip.stream()
            .filter(each -> isCalled(each, part))
            .findFirst()
            .orElseThrow(() -> new XMLStreamException("it has no " + part));
    return new XmlPart(zip.getInputStream(entry));
  }

  /** The parts that {@code part} refers to. The archive itself is {@code /}. */
  List<Link> links(String part) throws IOException, XMLStreamException {
    String folder = part.substring(0, part.lastIndexOf('/') + 1);
    XmlPart xml = read(folder + "_rels/" + part.substring(folder.length()) + ".rels");
    List<Link> links = new ArrayList<>();
    while (xml.find("Relationship", "Relationships")) {
      String type = xml.attribute("Type", "");
      if (!xml.attribute("TargetMode", "").equals("External")) {
        String target = xml.attribute("Target", "").replace('\\', '/').replace(" ", "%20");
        links.add(
            new Link(
                xml.attribute("Id", ""),
                type.substring(type.lastIndexOf('/') + 1),
                Objects.toString(URI.create(folder).resolve(target).getPath(), "")));
      }
    }
    return links;
  }

  private static boolean isCalled(ZipEntry entry, String part) {
    return part.equalsIgnoreCase("/" + entry.getName().replace('\\', '/'));
  }

  @Override
  public void close() throws IOException {
    zip.close();
  }
}
