package io.waybill.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.runtime.text.BadInput;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Text in URLs. Decoding is strict: with replacement characters, two ids could become one. */
final class Urls {
  /** Stands in a path for an id or a name that is given in the query. */
  static final String IN_QUERY = "-";

  private Urls() {}

  static String pathSegment(String raw) {
    return decode(raw.replace("+", "%2B"));
  }

  /** Refuses a parameter that is not {@code known}: a mistyped one must not pass for absent. */
  static Map<String, String> query(@Nullable String raw, Set<String> known) {
    Map<String, String> query = new HashMap<>();
    for (String pair : (raw == null ? "" : raw).split("&", -1)) {
      String[] parts = pair.split("=", 2);
      String name = decode(parts[0]);
      if (!pair.isEmpty() && !known.contains(name)) {
        throw new BadInput(
            "unknown parameter '"
                + name
                + "'; this call takes "
                + (known.isEmpty() ? "none" : String.join(", ", known.stream().sorted().toList())));
      } else if (!pair.isEmpty()
          && query.put(name, parts.length == 2 ? decode(parts[1]) : "") != null) {
        throw new BadInput("the parameter '" + name + "' is given twice");
      }
    }
    return query;
  }

  static String job(String queue, String id) {
    String encoded = URLEncoder.encode(id, UTF_8).replace("+", "%20");
    // Clients resolve these two in a path, however they are spelled.
    boolean dots = id.equals(".") || id.equals("..");
    return "/api/queues/" + queue + "/jobs/" + (dots ? IN_QUERY + "?id=" : "") + encoded;
  }

  /** The server hands over each byte of a request's head as one character. */
  static String utf8(String bytes) {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes.getBytes(ISO_8859_1))).toString();
    } catch (CharacterCodingException e) {
      throw new BadInput("the URL or a header holds bytes that are not UTF-8");
    }
  }

  private static String decode(String raw) {
    String bytes;
    try {
      bytes = URLDecoder.decode(raw, ISO_8859_1);
    } catch (IllegalArgumentException e) {
      throw new BadInput("the URL has a % without two hex digits; write a % itself as %25");
    }
    return utf8(bytes);
  }
}
