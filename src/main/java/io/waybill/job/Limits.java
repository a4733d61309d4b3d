package io.waybill.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The stated limits on what a job may be. */
public final class Limits {
  /** For a payload and for a result; also RabbitMQ's own default for a message. */
  public static final int MAX_BYTES = 16 * 1024 * 1024;

  /** AMQP's limit for a {@code message_id}. */
  private static final int MAX_ID_BYTES = 255;

  /** For the headers given to a submit or a publish, as JSON; half of an AMQP frame. */
  public static final int MAX_HEADER_BYTES = 64 * 1024;

  public static final int MAX_CHILDREN = 1_000_000;
  public static final int MAX_SIGNAL_BYTES = 1024 * 1024;
  private static final int MAX_NAME_BYTES = 200;
  private static final Pattern SIGNAL = Pattern.compile("\\w[\\w.:-]{0,99}");

  public static final int MAX_JSON_DEPTH = 200;
  public static final int MAX_NUMBER_DIGITS = 10_000;

  private static final Pattern QUEUE = Pattern.compile("\\w[\\w.:-]{0,199}");

  private Limits() {}

  /** Why {@code id} cannot name a job, or null if it can. */
  public static @Nullable String idProblem(String id) {
    if (id.isEmpty()) {
      return "the id is empty";
    }
    if (!Texts.storable(id).equals(id)) {
      return "the id holds a NUL or a broken character";
    }
    int bytes = id.getBytes(UTF_8).length;
    return bytes > MAX_ID_BYTES
        ? "the id is " + bytes + " bytes long; the limit is " + MAX_ID_BYTES
        : null;
  }

  /** Returns {@code id}, or refuses it. */
  public static String checkId(String id) {
    String problem = idProblem(id);
    if (problem != null) {
      throw new BadInput(problem);
    }
    return id;
  }

  /** Refuses a payload or result, named by {@code what}, that has reached {@code bytes}. */
  public static void checkSize(String what, long bytes) {
    if (bytes > MAX_BYTES) {
      throw new BadInput("the " + what + " is larger than the limit of 16 MiB");
    }
  }

  /** Returns {@code name}, or refuses it. */
  public static String checkQueue(String name) {
    if (!QUEUE.matcher(name).matches() || name.endsWith(".dead") || name.startsWith("amq.")) {
      throw new BadInput(
          "'"
              + name
              + "' cannot name a queue: use up to 200 letters, digits and _ . : -, not starting"
              + " with 'amq.' or ending in '.dead'");
    }
    return name;
  }

  /** Returns {@code name}, or refuses it. */
  public static String checkGroup(String name) {
    if (!isName(name) || name.contains("/")) {
      throw cannotName(name, "group", "use 1 to 200 bytes, with no /");
    }
    return name;
  }

  /** Returns {@code name}, or refuses it. */
  public static String checkSignal(String name) {
    if (!SIGNAL.matcher(name).matches()) {
      throw cannotName(name, "signal", "use up to 100 letters, digits and _ . : -");
    }
    return name;
  }

  /** Returns {@code name}, or refuses it. A star stands for every tenant. */
  public static String checkTenant(String name) {
    if (!isName(name) || name.equals("*")) {
      throw cannotName(name, "tenant", "use 1 to 200 bytes, and not * alone");
    }
    return name;
  }

  private static boolean isName(String name) {
    return idProblem(name) == null && name.getBytes(UTF_8).length <= MAX_NAME_BYTES;
  }

  private static BadInput cannotName(String name, String what, String advice) {
    return new BadInput("'" + Texts.error(name) + "' cannot name a " + what + ": " + advice);
  }
}
