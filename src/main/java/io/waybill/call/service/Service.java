package io.waybill.call.service;

import io.waybill.call.Callee;
import io.waybill.call.CalleeSettings;
import io.waybill.call.Request;
import io.waybill.ledger.calls.Calls.Allowance;
import io.waybill.runtime.settings.SettingReader;
import io.waybill.runtime.text.BadInput;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One origin, with the settings {@code waybill.service.NAME.*} whose {@code url} names it. */
record Service(String name, Map<String, String> headers, Allowance allowance) implements Callee {
  private static final String PREFIX = "waybill.service.";
  private static final Pattern HEADER = Pattern.compile("([\\w-]+):[ \\t]*([ -~]+)");

  /** Waybill sets these itself. */
  private static final Pattern OWN =
      Pattern.compile("(?i)content-length|transfer-encoding|connection|idempotency-key|waybill-.*");

  /** The services that have settings, by origin. */
  static Map<String, Service> all(SettingReader settings) {
    Map<String, Service> services = new HashMap<>();
    for (String name : settings.services()) {
      CalleeSettings own = new CalleeSettings(PREFIX + name, settings);
      String url =
          own.get("url")
              .orElseThrow(
                  () ->
                      new BadInput(
                          "set " + own.full("url") + ", or its other settings go nowhere"));
      String origin =
          CalleeSettings.checkUrl(own.full("url"), url, "https://ocr.example.com").origin();
      if (services.put(origin, new Service(origin, headers(own), own.allowance(BigDecimal.ZERO)))
          != null) {
        throw new BadInput(own.full("url") + " names the same origin as another service");
      }
    }
    return services;
  }

  static Service plain(String origin) {
    return new Service(
        origin,
        Map.of(),
        new CalleeSettings(PREFIX, SettingReader.of(List.of())).allowance(BigDecimal.ZERO));
  }

  private static Map<String, String> headers(CalleeSettings own) {
    Map<String, String> headers = new LinkedHashMap<>();
    own.get("key")
        .ifPresent(
            key ->
                headers.put(
                    "Authorization", "Bearer " + CalleeSettings.checkKey(own.full("key"), key)));
    for (String line :
        own.get("headers").orElse("").lines().filter(each -> !each.isBlank()).toList()) {
      Matcher header = HEADER.matcher(line.strip());
      if (!header.matches()) {
        throw new BadInput(
            own.full("headers") + " must have one header to a line, such as X-Api-Key: VALUE");
      } else if (OWN.matcher(header.group(1)).matches()) {
        throw new BadInput(own.full("headers") + " cannot set " + header.group(1));
      }
      headers.put(header.group(1), header.group(2));
    }
    return headers;
  }

  /** What to hide in replies: each header's value, less a scheme such as {@code Bearer}. */
  List<String> secrets() {
    return headers.entrySet().stream()
        .filter(
            header ->
                header
                    .getKey()
                    .matches(
                        "(?i).*(auth|key|token|secret|password|cookie|signature|credential).*"))
        .map(header -> header.getValue().replaceFirst("^\\w+ ", ""))
        .toList();
  }

  @Override
  public String label() {
    return "service " + name;
  }

  @Override
  public boolean takesProbes() {
    return false;
  }

  @Override
  public Request probe(String model, String path) {
    throw new UnsupportedOperationException("any request to a service may do something");
  }

  @Override
  public Optional<String> missing(String model) {
    return Optional.empty();
  }

  @Override
  public String toString() {
    return label();
  }
}
