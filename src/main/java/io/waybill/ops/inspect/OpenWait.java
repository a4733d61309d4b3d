package io.waybill.ops.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonRawValue;
import io.waybill.job.Limits;
import io.waybill.job.payload.Format;
import io.waybill.job.payload.JsonCopy;
import io.waybill.job.payload.SavedEntry;
import io.waybill.ledger.reports.OpenWaits.Open;
import io.waybill.ledger.reports.OpenWaits.Room;
import io.waybill.ops.access.Reach;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A signal that a job waits for, or its route's sleep.
 *
 * @param signal null for a sleep
 * @param waitId a signal that names it is refused once the job has moved on
 * @param about as JSON text: the body at the wait, or what a function gave
 * @param aboutEncoding {@code json}, {@code text} or {@code base64}
 * @param aboutOmitted why that is left out, if it is: {@code rights} or {@code size}
 */
public record OpenWait(
    String queue,
    String id,
    @Nullable String tenant,
    @Nullable String signal,
    @Nullable String waitId,
    Instant since,
    @Nullable Instant until,
    @JsonRawValue @Nullable String about,
    @Nullable String aboutEncoding,
    @Nullable String aboutOmitted) {
  private static final Room NONE = new Room(0, 0);
  private static final Room SMALL = new Room(16 * 1024, 1024 * 1024);
  private static final Room WHOLE = new Room(2 * Limits.MAX_BYTES, 2 * Limits.MAX_BYTES);

  /**
   * What a wait is about is given whole or not at all, since nobody should approve half a draft.
   */
  static Room room(Reach reach, boolean ofAnySize) {
    return !reach.seesAbout() ? NONE : ofAnySize ? WHOLE : SMALL;
  }

  static List<OpenWait> of(List<Open> read, Reach reach) {
    return read.stream().filter(each -> each.since() != null).map(each -> of(each, reach)).toList();
  }

  private static OpenWait of(Open read, Reach reach) {
    Optional<ShownPayload> about =
        Optional.ofNullable(read.stored())
            .filter(any -> reach.seesAbout())
            .flatMap(read.ofFunction() ? OpenWait::about : OpenWait::body);
    return new OpenWait(
        read.queue(),
        read.id(),
        read.tenant(),
        read.name(),
        read.waitId(),
        Objects.requireNonNull(read.since()),
        read.until(),
        about.map(ShownPayload::json).orElse(null),
        about.map(ShownPayload::encoding).orElse(null),
        about.isPresent() ? null : reach.seesAbout() ? "size" : "rights");
  }

  private static Optional<ShownPayload> body(byte[] state) {
    return SavedEntry.body(state)
        .map(
            body ->
                ShownPayload.of(
                    body.form() == SavedEntry.JSON ? Format.JSON : Format.BYTES, body.value()));
  }

  private static Optional<ShownPayload> about(byte[] terms) {
    try {
      return Optional.of(
          new ShownPayload(
              Objects.toString(JsonCopy.field(new String(terms, UTF_8), "about"), "null"), "json"));
    } catch (IOException cutShort) {
      return Optional.empty();
    }
  }
}
