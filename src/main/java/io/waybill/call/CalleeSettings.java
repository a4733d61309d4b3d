package io.waybill.call;

import io.waybill.call.wire.HttpUrl;
import io.waybill.ledger.calls.Calls.Allowance;
import io.waybill.runtime.settings.SettingReader;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Durations;
import java.math.BigDecimal;
import java.util.Optional;

/** Reads the settings under one prefix that models and services both have. It shows no secret. */
public final class CalleeSettings {
  /** Calls reach the server less evenly than they leave, and some servers count by the second. */
  private static final double SHARE_OF_LIMIT = 0.95;

  private final String prefix;
  private final SettingReader settings;

  public CalleeSettings(String prefix, SettingReader settings) {
    this.prefix = prefix;
    this.settings = settings;
  }

  public String full(String setting) {
    return prefix + "." + setting;
  }

  public Optional<String> get(String setting) {
    return settings.get(full(setting));
  }

  public Allowance allowance(BigDecimal budget) {
    return new Allowance(
        gap("requestsPerMinute"),
        gap("tokensPerMinute"),
        count("maxConcurrent").orElse(0L),
        budget,
        Durations.parsePositive(full("probeInterval"), get("probeInterval").orElse("30s")));
  }

  public Optional<String> matching(String setting, String form, String advice) {
    Optional<String> typed = get(setting);
    if (typed.isPresent() && !typed.get().matches(form)) {
      throw new BadInput(full(setting) + " is '" + typed.get() + "'; write " + advice);
    }
    return typed;
  }

  public static String checkKey(String names, String typed) {
    if (!typed.matches("[!-~]+")) {
      throw new BadInput(names + " holds a space or a character that no key has");
    }
    return typed;
  }

  public static HttpUrl checkUrl(String names, String typed, String example) {
    return HttpUrl.parse(typed)
        .orElseThrow(
            () ->
                new BadInput(
                    names + " must look like " + example + ", with no user or password in it"));
  }

  private double gap(String setting) {
    return count(setting).map(perMinute -> 60 / (perMinute * SHARE_OF_LIMIT)).orElse(0.0);
  }

  private Optional<Long> count(String setting) {
    return matching(setting, "[1-9]\\d{0,11}", "a whole number above zero, such as 500")
        .map(Long::valueOf);
  }
}
