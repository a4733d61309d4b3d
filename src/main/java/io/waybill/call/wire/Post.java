package io.waybill.call.wire;

import java.util.List;
import java.util.Map;

/** A JSON request. {@code secrets} are hidden wherever the server echoes them. */
@SuppressWarnings("ArrayRecordComponent") // Bodies are large, never changed and never compared.
public record Post(HttpUrl url, Map<String, String> headers, List<String> secrets, byte[] body) {
  @Override
  public String toString() {
    return "a request to " + url.origin();
  }
}
