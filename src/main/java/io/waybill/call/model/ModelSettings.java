package io.waybill.call.model;

import io.waybill.ledger.models.Calls.Allowance;
import io.waybill.runtime.settings.SettingReader;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Durations;
import io.waybill.runtime.text.Texts;
import java.math.BigDecimal;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The checked settings {@code waybill.model.NAME.*}. No message here shows a key or a URL. */
final class ModelSettings {
  private static final Logger LOG = LoggerFactory.getLogger(ModelSettings.class);
  private static final String OPENAI = "https://api.openai.com/v1";
  private static final Map<String, String> OPENAI_VARIABLES =
      Map.of("url", "OPENAI_BASE_URL", "key", "OPENAI_API_KEY", "model", "OPENAI_MODEL");

  /** Calls reach the server less evenly than they leave, and some servers count by the second. */
  private static final double SHARE_OF_LIMIT = 0.95;

  private final String name;
  private final SettingReader settings;
  private final @Nullable String key;
  private final @Nullable URI url;
  private final @Nullable String model;
  private final @Nullable Prices prices;
  private final Allowance allowance;

  ModelSettings(String name, SettingReader settings) {
    this.name = name;
    this.settings = settings;
    url = value("url").or(() -> value("key").map(any -> OPENAI)).map(this::parseUrl).orElse(null);
    key = keyFor(url).map(this::checkKey).orElse(null);
    model = value("model").orElse(null);
    Optional<BigDecimal> input = amount("inputPrice");
    Optional<BigDecimal> output = amount("outputPrice");
    Optional<BigDecimal> budget = amount("dailyBudget");
    if (input.isPresent() != output.isPresent() || (budget.isPresent() && input.isEmpty())) {
      throw new BadInput(
          "set both " + full("inputPrice") + " and .outputPrice, or neither and no .dailyBudget");
    }
    if (budget.filter(limit -> limit.signum() == 0).isPresent()) {
      throw new BadInput(full("dailyBudget") + " must be more than zero");
    }
    prices = input.map(price -> new Prices(price, output.orElseThrow())).orElse(null);
    allowance =
        new Allowance(
            gap("requestsPerMinute"),
            gap("tokensPerMinute"),
            count("maxConcurrent").orElse(0L),
            budget.orElse(BigDecimal.ZERO),
            Durations.parsePositive(full("probeInterval"), value("probeInterval").orElse("30s")));
  }

  String name() {
    return name;
  }

  @Nullable URI url() {
    return url;
  }

  @Nullable String key() {
    return key;
  }

  @Nullable String model() {
    return model;
  }

  @Nullable Prices prices() {
    return prices;
  }

  Allowance allowance() {
    return allowance;
  }

  /** What has to be set before {@code request} can be sent, if anything. */
  Optional<String> missing(Request request) {
    if (url == null) {
      return Optional.of(
          "set " + names("url") + " to the server, or " + names("key") + " for OpenAI's own");
    }
    // Local servers have a model of their own to fall back on; OpenAI would refuse every job.
    return request.isText() && request.model().isEmpty() && url.toString().equals(OPENAI)
        ? Optional.of("set " + names("model") + " to the model's name")
        : Optional.empty();
  }

  /** OPENAI_API_KEY is often set for other programs, and is no other server's business. */
  private Optional<String> keyFor(@Nullable URI server) {
    Optional<String> any = value("key");
    if (server == null || any.isEmpty() || settings.get(full("key")).isPresent()) {
      return any;
    }
    String itsServer = variable("url").flatMap(settings::get).orElse(OPENAI);
    if (origin(server.toString()).equalsIgnoreCase(origin(itsServer))) {
      return any;
    }
    LOG.info(
        "OPENAI_API_KEY is for another server than {}, and is not sent; if that needs a key, set {}",
        full("url"),
        full("key"));
    return Optional.empty();
  }

  private static String origin(String url) {
    return url.replaceFirst("(://[^/?#]*).*", "$1");
  }

  /** The HTTP client would refuse such a key, and quote it. */
  private String checkKey(String typed) {
    if (!typed.matches("[!-~]+")) {
      throw new BadInput(names("key") + " holds a space or a character that no key has");
    }
    return typed;
  }

  private URI parseUrl(String typed) {
    try {
      URI parsed = new URI(typed);
      if (String.valueOf(parsed.getScheme()).matches("https?")
          && parsed.getHost() != null
          && parsed.getPort() <= 65_535
          && parsed.getUserInfo() == null) {
        return parsed;
      }
    } catch (URISyntaxException quotesTheUrl) {
      // Refused below, with the others.
    }
    throw new BadInput(
        names("url") + " must look like http://localhost:8000/v1, with no user or password in it");
  }

  private double gap(String setting) {
    return count(setting).map(perMinute -> 60 / (perMinute * SHARE_OF_LIMIT)).orElse(0.0);
  }

  private Optional<Long> count(String setting) {
    return matching(setting, "[1-9]\\d{0,11}", "a whole number above zero, such as 500")
        .map(Long::valueOf);
  }

  private Optional<BigDecimal> amount(String setting) {
    // Spring Boot hands over YAML's 0.0001 as 1.0E-4.
    return matching(setting, "\\d{1,12}|\\d{0,12}\\.\\d{1,12}(E-?\\d)?", "a number such as 2.50")
        .map(BigDecimal::new);
  }

  private Optional<String> matching(String setting, String form, String advice) {
    Optional<String> typed = value(setting);
    if (typed.isPresent() && !typed.get().matches(form)) {
      throw new BadInput(
          full(setting) + " is '" + Texts.oneLine(typed.get()) + "'; write " + advice);
    }
    return typed;
  }

  private Optional<String> value(String setting) {
    return settings.get(full(setting)).or(() -> variable(setting).flatMap(settings::get));
  }

  private Optional<String> variable(String setting) {
    return Optional.ofNullable(name.equals("default") ? OPENAI_VARIABLES.get(setting) : null);
  }

  private String names(String setting) {
    return full(setting) + variable(setting).map(other -> " (or " + other + ")").orElse("");
  }

  private String full(String setting) {
    return "waybill.model." + name + "." + setting;
  }
}
