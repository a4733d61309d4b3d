package io.waybill.runtime.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.apache.camel.CamelContext;
import org.apache.camel.dsl.support.SourceLoader;
import org.apache.camel.spi.Resource;

/** The user's routes, prompts and schemas, which are UTF-8 in any locale. */
public final class TextFiles {
  private TextFiles() {}

  /** The text, without a byte order mark. */
  public static String read(Resource file) throws IOException {
    try (InputStream bytes = file.getInputStream()) {
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes.readAllBytes())).toString();
      return text.startsWith("\uFEFF") ? text.substring(1) : text;
    } catch (CharacterCodingException e) {
      throw new BadInput(file.getLocation() + " is not UTF-8; save it in that encoding");
    }
  }

  /** Camel would read a route file in the locale's encoding, and replace what does not fit. */
  public static void useForRoutes(CamelContext context) {
    context.getRegistry().bind("waybillRouteText", (SourceLoader) TextFiles::read);
  }
}
