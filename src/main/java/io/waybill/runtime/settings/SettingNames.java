package io.waybill.runtime.settings;

import io.waybill.runtime.text.BadInput;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The names of the {@code waybill.*} settings, the ways to spell them, and what is a typo. */
final class SettingNames {
  private static final String PREFIX = "waybill.";
  private static final String MODEL_PREFIX = "waybill.model.";
  private static final String SERVICE_PREFIX = "waybill.service.";
  private static final Pattern MODEL =
      Pattern.compile("(?i)waybill\\.(?:model|service)\\.([^.]+)\\..+");

  private static final List<String> PLAIN =
      List.of(
          "amqp.url",
          "db.url",
          "db.pool",
          "routes",
          "lib",
          "classes",
          "grace",
          "retention",
          "patience",
          "keepSteps",
          "http.port",
          "http.host",
          "http.names",
          "lapse",
          "auditInterval",
          "maxWait");

  private static final List<String> OF_A_MODEL =
      List.of(
          "url",
          "key",
          "model",
          "requestsPerMinute",
          "tokensPerMinute",
          "maxConcurrent",
          "inputPrice",
          "outputPrice",
          "cachedInputPrice",
          "cacheWritePrice",
          "batchDiscount",
          "api",
          "dailyBudget",
          "probeInterval");

  private static final List<String> OF_A_SERVICE =
      List.of("url", "key", "headers", "requestsPerMinute", "maxConcurrent", "probeInterval");

  /** System properties that the launcher and Maven builds pass. */
  private static final List<String> NOT_SETTINGS = List.of("waybill.terminal", "waybill.version");

  private SettingNames() {}

  /** Whether {@code typed} is an environment variable that could be a setting. */
  static boolean isVariable(String typed) {
    return typed.startsWith("WAYBILL_");
  }

  /** Case and separators do not count, except in a NAME outside a variable. */
  static boolean spells(String typed, String name) {
    return letters(typed).equals(letters(name))
        && (isVariable(typed) || model(typed).equals(model(name)));
  }

  /** Throws for the first typo, since a mistyped limit or budget would otherwise be none. */
  static void refuseTypos(Collection<String> typed) {
    for (String name : typed) {
      if (isVariable(name)) {
        checkVariable(bounded(name), typed);
      } else if (name.toLowerCase(Locale.ROOT).startsWith(PREFIX) && !NOT_SETTINGS.contains(name)) {
        checkProperty(bounded(name), typed);
      }
    }
  }

  /** The search for the nearest name grows with the cube of a name's length. */
  private static String bounded(String name) {
    if (name.length() > 255) {
      throw new BadInput(
          name.substring(0, 40) + "... is too long for a setting; the limit is 255 characters");
    }
    return name;
  }

  private static void checkProperty(String typed, Collection<String> all) {
    String model = model(typed).orElse("default");
    // A name close to "default", with no server of its own, was meant for that model.
    boolean hasServer = isSet(MODEL_PREFIX + model + ".url", all);
    boolean hasKey = isSet(MODEL_PREFIX + model + ".key", all);
    String meant =
        distance(model, "default") <= 1 && !hasServer && !hasKey && service(typed).isEmpty()
            ? "default"
            : model;
    String right = nearest(typed, Stream.of(meant));
    if (!spells(typed, right)) {
      throw typo(typed, right);
    }
  }

  /** Other programs set variables too, so only a slip of a key or two counts as a typo. */
  private static void checkVariable(String typed, Collection<String> all) {
    String right = nearest(typed, namesIn(typed));
    String variable =
        right.replaceAll("([a-z])([A-Z])", "$1_$2").replace('.', '_').toUpperCase(Locale.ROOT);
    int slips = right.substring(right.lastIndexOf('.') + 1).length() < 8 ? 1 : 2;
    // WAYBILL_TRACE is no slip for WAYBILL_GRACE, nor is WAYBILL_DB_URL2 beside WAYBILL_DB_URL.
    if (distance(letters(typed), letters(right)) <= slips
        && typed.regionMatches(0, variable, 0, PREFIX.length() + 1)
        && all.stream().noneMatch(other -> isVariable(other) && spells(other, right))) {
      throw typo(typed, variable);
    }
  }

  private static boolean isSet(String name, Collection<String> all) {
    return all.stream().anyMatch(typed -> spells(typed, name));
  }

  private static BadInput typo(String typed, String right) {
    return new BadInput(typed + " is not a setting; did you mean " + right + "? Mend or remove it");
  }

  private static String nearest(String typed, Stream<String> models) {
    return Stream.concat(PLAIN.stream().map(PREFIX::concat), models.flatMap(SettingNames::under))
        .min(Comparator.comparingInt(name -> distance(letters(typed), letters(name))))
        .orElseThrow();
  }

  private static Stream<String> under(String name) {
    return Stream.concat(
        OF_A_MODEL.stream().map((MODEL_PREFIX + name + ".")::concat),
        OF_A_SERVICE.stream().map((SERVICE_PREFIX + name + ".")::concat));
  }

  /** The NAME, if {@code typed} spells one of the settings {@code waybill.service.NAME.*}. */
  static Optional<String> service(String typed) {
    Stream<String> names =
        isVariable(typed)
            ? namesIn(typed).map(name -> name.toLowerCase(Locale.ROOT))
            : model(typed).stream();
    return names
        .filter(
            name ->
                OF_A_SERVICE.stream()
                    .anyMatch(last -> spells(typed, SERVICE_PREFIX + name + "." + last)))
        .findFirst();
  }

  /** The runs of words in a variable that could be a NAME. */
  private static Stream<String> namesIn(String variable) {
    List<String> words = List.of(variable.split("_", -1));
    return IntStream.range(3, words.size()).mapToObj(n -> String.join("_", words.subList(2, n)));
  }

  private static Optional<String> model(String name) {
    Matcher parts = MODEL.matcher(name);
    return parts.matches() ? Optional.of(parts.group(1)) : Optional.empty();
  }

  private static String letters(String name) {
    return name.replace(".", "").replace("_", "").replace("-", "").toLowerCase(Locale.ROOT);
  }

  /** How many letters must be added, dropped, changed or swapped with their neighbour. */
  private static int distance(String a, String b) {
    int[][] cost = new int[a.length() + 1][b.length() + 1];
    Arrays.setAll(cost[0], j -> j);
    for (int i = 1; i <= a.length(); i++) {
      cost[i][0] = i;
      for (int j = 1; j <= b.length(); j++) {
        int change = cost[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        cost[i][j] = Math.min(change, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
        if (i > 1
            && j > 1
            && a.charAt(i - 1) == b.charAt(j - 2)
            && a.charAt(i - 2) == b.charAt(j - 1)) {
          cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
      }
    }
    return cost[a.length()][b.length()];
  }
}
