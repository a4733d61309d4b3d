package io.waybill.table;

import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The names of a table's columns, or of a job's fields, found as loosely as people type them. */
public final class Columns {
  private static final Pattern SPACES = Pattern.compile("[\\s\\p{Z}\\p{Cf}]+");
  private static final int MAX_LISTED = 50;

  private final List<String> names;
  private final String noun;
  private final Map<String, List<Integer>> byKey = new HashMap<>();

  private Columns(List<String> names, String noun) {
    this.names = List.copyOf(names);
    this.noun = noun;
    for (int i = 0; i < names.size(); i++) {
      byKey.computeIfAbsent(key(names.get(i)), key -> new ArrayList<>()).add(i);
    }
  }

  public static Columns of(List<String> names) {
    return new Columns(names, "column");
  }

  /** The same, for errors that speak of fields. */
  public static Columns ofFields(List<String> names) {
    return new Columns(names, "field");
  }

  public List<String> names() {
    return names;
  }

  public boolean has(String name) {
    return byKey.containsKey(key(name));
  }

  /** Letter case and spaces count only where they tell two columns apart. */
  public int indexOf(String name) {
    List<Integer> alike = byKey.getOrDefault(key(name), List.of());
    List<Integer> found =
        alike.size() > 1 ? alike.stream().filter(i -> names.get(i).equals(name)).toList() : alike;
    if (found.size() == 1) {
      return found.get(0);
    }
    String problem =
        alike.isEmpty() ? "there is no " + noun + " " : "more than one " + noun + " is called ";
    throw new BadInput(problem + quoted(name) + "; the " + noun + "s are " + listed(names));
  }

  /**
   * {@code wanted}, or else the first of {@code wanted_2}, {@code wanted_3}, ... that no column
   * has.
   */
  public String unused(String wanted) {
    return firstFree(wanted, this::has);
  }

  /** The names as keys of one JSON object: a repeated one is numbered. */
  public List<String> distinctNames() {
    Set<String> distinct = new LinkedHashSet<>();
    for (String name : names) {
      distinct.add(
          distinct.contains(name)
              ? firstFree(name, each -> has(each) || distinct.contains(each))
              : name);
    }
    return List.copyOf(distinct);
  }

  private static String firstFree(String wanted, Predicate<String> taken) {
    String name = wanted;
    for (int n = 2; taken.test(name); n++) {
      name = wanted + "_" + n;
    }
    return name;
  }

  static String listed(List<String> names) {
    return names.isEmpty()
        ? "none"
        : names.stream()
            .limit(MAX_LISTED)
            .map(Columns::quoted)
            .collect(Collectors.joining(", ", "", names.size() > MAX_LISTED ? ", ..." : ""));
  }

  static String quoted(String name) {
    return "'" + Texts.oneLine(name.length() > 80 ? name.substring(0, 80) + "..." : name) + "'";
  }

  static String key(String name) {
    return SPACES
        .matcher(Normalizer.normalize(name, Normalizer.Form.NFKC))
        .replaceAll("")
        .toLowerCase(Locale.ROOT);
  }
}
