package io.waybill.runtime.settings;

import io.waybill.runtime.text.Texts;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Names each parameter of a server's URL that has no effect, once however often it is read. */
public final class IgnoredParameters {
  private static final Logger LOG = LoggerFactory.getLogger(IgnoredParameters.class);
  private static final Set<String> REPORTED = ConcurrentHashMap.newKeySet();

  private IgnoredParameters() {}

  /** Never logs {@code value}. */
  public static void report(String setting, String name, String value) {
    if (name.isEmpty()) {
      return;
    }
    // A name with no value may be the rest of a password that holds an ampersand.
    String which = value.isEmpty() ? "a parameter with no value" : Texts.oneLine(name);
    if (REPORTED.add(setting + which)) {
      LOG.warn("{} has {}, which is ignored; remove it, or mend its spelling", setting, which);
    }
  }
}
