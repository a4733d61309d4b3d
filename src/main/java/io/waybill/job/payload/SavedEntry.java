package io.waybill.job.payload;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import io.waybill.runtime.text.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * One value of an exchange that a parked job keeps. It is stored as a letter for its part, a letter
 * for its form, and then its name and its value, each after its length. Nothing is escaped, so text
 * and bytes count against the limit as their own size.
 */
@SuppressWarnings("ArrayRecordComponent") // Values are large, never changed and never compared.
public record SavedEntry(byte part, byte form, String name, byte[] value) {
  /** The part that comes first, if it is there. */
  public static final byte BODY = 'b';

  public static final byte TEXT = 'T';
  public static final byte JSON = 'J';
  public static final byte BYTES = 'B';

  public static List<SavedEntry> all(byte[] state) throws IOException {
    return read(state, Integer.MAX_VALUE);
  }

  /** Empty unless the whole of a body is in this start of a state. */
  public static Optional<SavedEntry> body(byte[] start) {
    try {
      return read(start, 1).stream().filter(first -> first.part == BODY).findFirst();
    } catch (IOException cutShort) {
      return Optional.empty();
    }
  }

  public long size() {
    return 2L + 2 * Integer.BYTES + name.getBytes(UTF_8).length + value.length;
  }

  public void writeTo(ByteArrayOutputStream out) {
    byte[] key = name.getBytes(UTF_8);
    ByteBuffer head = ByteBuffer.allocate((int) size() - value.length);
    out.writeBytes(
        head.put(part).put(form).putInt(key.length).put(key).putInt(value.length).array());
    out.writeBytes(value);
  }

  private static List<SavedEntry> read(byte[] state, int most) throws IOException {
    try {
      return state.length > 0 && state[0] == '['
          ? readJsonArray(state, most)
          : readEntries(state, most);
    } catch (BufferUnderflowException e) {
      throw damaged();
    }
  }

  private static List<SavedEntry> readEntries(byte[] state, int most) {
    List<SavedEntry> entries = new ArrayList<>();
    for (ByteBuffer in = ByteBuffer.wrap(state); in.hasRemaining() && entries.size() < most; ) {
      entries.add(new SavedEntry(in.get(), in.get(), new String(field(in), UTF_8), field(in)));
    }
    return entries;
  }

  /**
   * As earlier releases stored it: a part's word, a name and a value for each entry. The value is
   * JSON text in a string, or Base64 for bytes.
   */
  private static List<SavedEntry> readJsonArray(byte[] state, int most) throws IOException {
    List<SavedEntry> entries = new ArrayList<>();
    try (JsonParser json = Json.MAPPER.createParser(state)) {
      json.nextToken();
      for (String part; entries.size() < most && (part = json.nextTextValue()) != null; ) {
        String name = json.nextTextValue();
        if (part.isEmpty() || name == null || json.nextTextValue() == null) {
          throw damaged();
        }
        boolean isBytes = part.endsWith(" bytes");
        byte[] value = isBytes ? json.getBinaryValue() : json.getText().getBytes(UTF_8);
        entries.add(new SavedEntry((byte) part.charAt(0), isBytes ? BYTES : JSON, name, value));
      }
    }
    return entries;
  }

  private static IOException damaged() {
    return new IOException("what the job kept at its wait is damaged; replay it with --fresh");
  }

  private static byte[] field(ByteBuffer in) {
    int length = in.getInt();
    if (length < 0 || length > in.remaining()) {
      throw new BufferUnderflowException();
    }
    byte[] bytes = new byte[length];
    in.get(bytes);
    return bytes;
  }
}
