package io.waybill.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One input, from whose first lines a target can take its options. */
public final class Sample {
  private final byte[] bytes;
  private int at;

  Sample(byte[] bytes) {
    this.bytes = bytes;
  }

  public boolean hasMore() {
    return at < bytes.length;
  }

  /** Without its break. */
  public byte[] lineBytes() {
    int start = at;
    while (at < bytes.length && bytes[at] != '\n') {
      at++;
    }
    byte[] line = Arrays.copyOfRange(bytes, start, at);
    at = Math.min(at + 1, bytes.length);
    return line;
  }

  public String line() {
    return new String(lineBytes(), UTF_8);
  }

  /** The next line, or null if that is empty. */
  public String option() {
    String line = line();
    return line.isEmpty() ? null : line;
  }

  /** The choice that the next line names. Any other line stands for one of them too. */
  public <T> T choice(List<T> choices) {
    String line = line();
    return choices.stream()
        .filter(choice -> choice.toString().equals(line))
        .findFirst()
        .orElseGet(() -> choices.get(Math.floorMod(line.hashCode(), choices.size())));
  }

  /** The lines of the form {@code name=value}, up to the next that is not. */
  public Map<String, String> pairs() {
    Map<String, String> pairs = new LinkedHashMap<>();
    for (String[] pair = line().split("=", 2); pair.length == 2; pair = line().split("=", 2)) {
      pairs.put(pair[0], pair[1]);
    }
    return pairs;
  }

  public byte[] rest() {
    return Arrays.copyOfRange(bytes, at, bytes.length);
  }

  public String text() {
    return new String(rest(), UTF_8);
  }
}
