package io.waybill.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.job.payload.SavedEntry;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** The exchange that a parked job keeps, in today's form and in that of earlier releases. */
final class SavedTargets {
  static final List<Target> ALL =
      List.of(
          new Target(
              "saved-exchange",
              Target.WRITTEN,
              SavedTargets::check,
              List.of(
                  write(
                      List.of(
                          new SavedEntry(
                              SavedEntry.BODY, SavedEntry.JSON, "", "[1]".getBytes(UTF_8)),
                          new SavedEntry((byte) 'h', SavedEntry.TEXT, "né", new byte[] {'a'}))),
                  "[\"body bytes\",\"\",\"AAE=\",\"header\",\"a\",\"{\\\"b\\\":1}\"]"
                      .getBytes(UTF_8))));

  private SavedTargets() {}

  /** {@code show} reads the body from only the start of a state, which may end anywhere. */
  private static void check(Sample sample) throws IOException {
    byte[] state = sample.rest();
    Optional<SavedEntry> body = SavedEntry.body(state);
    List<SavedEntry> entries;
    try {
      entries = SavedEntry.all(state);
    } catch (IOException damaged) {
      throw new BadInput(Json.problem(damaged));
    }
    byte[] written = write(entries);
    if (written.length > 0 && written[0] != '[') {
      assertThat(write(SavedEntry.all(written))).isEqualTo(written);
    }
    assertThat(body.isPresent())
        .isEqualTo(!entries.isEmpty() && entries.get(0).part() == SavedEntry.BODY);
    SavedEntry.body(Arrays.copyOf(state, state.length / 2))
        .ifPresent(cut -> assertThat(cut.value()).isEqualTo(entries.get(0).value()));
  }

  private static byte[] write(List<SavedEntry> entries) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    entries.forEach(entry -> entry.writeTo(out));
    return out.toByteArray();
  }
}
