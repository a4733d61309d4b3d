package io.waybill.runtime.settings;

import io.waybill.runtime.text.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.spi.PropertiesComponent;

/** Reads a setting under whichever spelling it was given, in every host. */
public final class SettingReader {
  /** A bean that supplies the names of a host's properties, which Camel can read but not list. */
  public static final String HOST_NAMES = "waybillSettingNames";

  private final List<String> typed;
  private final Function<String, Optional<String>> lookUp;

  private SettingReader(List<String> typed, Function<String, Optional<String>> lookUp) {
    this.typed = typed;
    this.lookUp = lookUp;
  }

  /** Of several layers, the first that has a setting wins. */
  public static SettingReader of(List<Map<?, ?>> layers) {
    return new SettingReader(
        layers.stream().flatMap(layer -> layer.keySet().stream()).map(String::valueOf).toList(),
        name ->
            layers.stream()
                .flatMap(layer -> Stream.ofNullable(layer.get(name)))
                .map(String::valueOf)
                .filter(value -> !value.isBlank())
                .findFirst());
  }

  /** Camel's properties, with their placeholders resolved. */
  public static SettingReader of(CamelContext context) {
    PropertiesComponent properties = context.getPropertiesComponent();
    List<String> typed = new ArrayList<>(environment().keySet());
    typed.addAll(System.getProperties().stringPropertyNames());
    if (context.getRegistry().lookupByName(HOST_NAMES) instanceof Supplier<?> host
        && host.get() instanceof Collection<?> names) {
      names.forEach(name -> typed.add(String.valueOf(name)));
    }
    typed.addAll(properties.loadProperties().stringPropertyNames());
    // Asked for as a property, a variable keeps the rank that the host gives the environment.
    return new SettingReader(
        typed,
        name ->
            properties.resolveProperty(
                SettingNames.isVariable(name)
                    ? name.toLowerCase(Locale.ROOT).replace('_', '.')
                    : name));
  }

  /** This reader, with {@code values} winning over all that it has. */
  public SettingReader with(Map<String, String> values) {
    return new SettingReader(
        Stream.concat(values.keySet().stream(), typed.stream()).toList(),
        name -> Optional.ofNullable(values.get(name)).or(() -> lookUp.apply(name)));
  }

  /** The variables that could be settings. */
  public static Map<String, String> environment() {
    Map<String, String> variables = new HashMap<>(System.getenv());
    variables.keySet().removeIf(name -> !SettingNames.isVariable(name));
    // Kubernetes sets WAYBILL_HTTP_PORT=tcp://... for a service that is called waybill-http.
    variables.values().removeIf(value -> value.startsWith("tcp://"));
    return variables;
  }

  /** A setting by its name, such as {@code waybill.db.url}. A blank one counts as absent. */
  public Optional<String> get(String name) {
    // The name itself comes last, for a source that cannot be listed.
    return Stream.concat(
            typed.stream().filter(spelling -> SettingNames.spells(spelling, name)), Stream.of(name))
        .flatMap(spelling -> lookUp.apply(spelling).stream())
        .map(String::strip)
        .filter(value -> !value.isEmpty())
        .findFirst();
  }

  /**
   * The NAMEs that have any of the settings {@code waybill.service.NAME.*}, each in one spelling.
   */
  public Collection<String> services() {
    // A variable fits any spelling of a NAME, and a property only its own.
    Map<String, String> names = new TreeMap<>();
    typed.stream()
        .sorted(Comparator.comparing(SettingNames::isVariable))
        .flatMap(name -> SettingNames.service(name).stream())
        .forEach(
            name -> names.putIfAbsent(name.replaceAll("[_-]", "").toLowerCase(Locale.ROOT), name));
    return names.values();
  }

  /** A duration that cannot be zero. */
  public Optional<Duration> duration(String name) {
    return get(name).map(text -> Durations.parsePositive(name, text));
  }

  /** How long a stop waits for running jobs; empty for as long as they take. */
  public Optional<Duration> grace() {
    return get("waybill.grace").map(text -> Durations.parse("waybill.grace", text));
  }

  /** This reader, unless a name is mistyped. */
  public SettingReader checked() {
    SettingNames.refuseTypos(typed);
    return this;
  }
}
