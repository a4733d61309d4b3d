package io.waybill.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.runtime.text.BadInput;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A file of text in a known encoding.
 *
 * @param markBytes the length of its byte order mark
 */
record TextFile(Path path, Charset charset, int markBytes) {
  static final char MARK = '\uFEFF';

  /** The longest cell or line, in characters. It stops a quote left open from filling the heap. */
  static final int MAX_CHARS = 16 << 20;

  static TextFile of(Path path, @Nullable String encoding) throws IOException {
    byte[] start;
    try (InputStream bytes = Files.newInputStream(path)) {
      start = bytes.readNBytes(256);
    }
    for (String name : List.of("UTF-8", "UTF-32LE", "UTF-32BE", "UTF-16LE", "UTF-16BE")) {
      byte[] mark = String.valueOf(MARK).getBytes(Charset.forName(name));
      if (Arrays.equals(mark, Arrays.copyOf(start, Math.min(mark.length, start.length)))) {
        return new TextFile(path, Charset.forName(name), mark.length);
      }
    }
    if (encoding == null && new String(start, UTF_8).indexOf(0) >= 0) {
      throw new BadInput(
          "it is not UTF-8 text; if it is UTF-16, give --encoding UTF-16LE or UTF-16BE; if it is a workbook, name it .xlsx");
    }
    try {
      return new TextFile(path, encoding == null ? UTF_8 : Charset.forName(encoding), 0);
    } catch (IllegalArgumentException e) {
      throw new BadInput("--encoding " + encoding + " is unknown; try UTF-8 or windows-1252");
    }
  }

  /** It fails on bytes that do not fit the encoding, which would else be sent and paid for. */
  BufferedReader open() throws IOException {
    InputStream bytes = Files.newInputStream(path);
    bytes.skipNBytes(markBytes);
    return new BufferedReader(new InputStreamReader(bytes, charset.newDecoder()));
  }
}
