package io.waybill.ops.inspect;

import com.fasterxml.jackson.annotation.JsonRawValue;
import io.waybill.job.payload.Format;
import io.waybill.ledger.reports.Histories.StepPart;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What is on record of one step, as JSON text. What is not is null.
 *
 * @param request what it last sent to its model, under {@code keepSteps}
 * @param outputEncoding {@code json}, {@code text} or {@code base64}
 */
public record StepContent(
    String name,
    String callId,
    @JsonRawValue @Nullable String request,
    @JsonRawValue @Nullable String output,
    @Nullable String outputEncoding) {
  static StepContent of(List<StepPart> parts) {
    ShownPayload request = shown(parts, /* isRequest= */ true);
    ShownPayload output = shown(parts, /* isRequest= */ false);
    return new StepContent(
        parts.get(0).name(),
        parts.get(0).callId(),
        request == null ? null : request.json(),
        output == null ? null : output.json(),
        output == null ? null : output.encoding());
  }

  private static @Nullable ShownPayload shown(List<StepPart> parts, boolean isRequest) {
    return parts.stream()
        .filter(part -> part.isRequest() == isRequest)
        .findFirst()
        .map(
            part ->
                ShownPayload.of(
                    part.isJson() ? Format.JSON : Format.BYTES,
                    Objects.requireNonNull(part.value())))
        .orElse(null);
  }
}
