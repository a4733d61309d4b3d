package io.waybill.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.broker.Broker;
import io.waybill.ledger.db.Ledger;
import io.waybill.runtime.settings.SettingReader;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.apache.camel.CamelContext;
import org.jspecify.annotations.Nullable;

/** The settings file, under the environment, under whatever a command line says. */
public final class Settings {
  private static final Path USUAL_FILE = Path.of("config", "application.properties");

  private final Properties file;
  private final Properties fixed;

  private Settings(Properties file, Properties fixed) {
    this.file = file;
    this.fixed = fixed;
  }

  /** Reads {@code named}, or else {@code config/application.properties} if there is one. */
  public static Settings load(@Nullable Path named) {
    Path path = named == null ? USUAL_FILE : named;
    Properties file = new Properties();
    if (named != null || Files.exists(path)) {
      try {
        file.load(new StringReader(Files.readString(path, UTF_8).replaceFirst("^\uFEFF", "")));
      } catch (IOException | IllegalArgumentException e) {
        throw new BadInput(
            "cannot read "
                + path
                + (Files.exists(path)
                    ? " as UTF-8 properties: " + Texts.rootMessage(e)
                    : ": no such file"));
      }
    }
    file.replaceAll((name, value) -> tidy(value.toString()));
    return new Settings(file, new Properties());
  }

  /** Values are pasted from web pages and shell scripts, with no-break spaces and quotes. */
  private static String tidy(String value) {
    return value.replaceAll("^\\h+|\\h+$", "").replaceFirst("^([\"'])([^\"']*)\\1$", "$2");
  }

  /** No file: only {@code values}, and under them the environment. */
  public static Settings of(Map<String, String> values) {
    return new Settings(new Properties(), new Properties()).with(values);
  }

  /** These settings, with {@code values} winning over the file and the environment. */
  public Settings with(Map<String, String> values) {
    Properties more = new Properties();
    more.putAll(fixed);
    more.putAll(values);
    return new Settings(file, more);
  }

  /** A setting by its name, such as {@code waybill.db.url}. A blank one counts as absent. */
  public Optional<String> get(String name) {
    return reader().get(name);
  }

  /** How long a stop waits for running jobs; empty for as long as they take. */
  public Optional<Duration> grace() {
    return reader().grace();
  }

  /** These settings, unless a name is mistyped. */
  public Settings checked() {
    SettingReader unused = reader().checked();
    return this;
  }

  /** Whether they name either server. */
  public boolean namesServers() {
    return get("waybill.db.url").isPresent() || get("waybill.amqp.url").isPresent();
  }

  public String amqpUrl() {
    return get("waybill.amqp.url").orElseThrow(Broker::missingUrl);
  }

  public String dbUrl() {
    return get("waybill.db.url").orElseThrow(Ledger::missingUrl);
  }

  /** The ledger alone, for a command that needs neither Camel nor the broker. */
  public Ledger ledger() {
    return Ledger.at(dbUrl(), get("waybill.db.pool").orElse(null));
  }

  /** These settings as a worker reads them, with their placeholders resolved by {@code context}. */
  public SettingReader readBy(CamelContext context) {
    context.getPropertiesComponent().setInitialProperties(properties());
    return SettingReader.of(context);
  }

  private SettingReader reader() {
    return SettingReader.of(
        List.of(
            fixed, SettingReader.environment(), (Map<?, ?>) System.getProperties().clone(), file));
  }

  /** For Camel, which puts the environment on top by itself. */
  Properties properties() {
    Properties all = new Properties();
    all.putAll(file);
    all.putAll(fixed);
    return all;
  }
}
