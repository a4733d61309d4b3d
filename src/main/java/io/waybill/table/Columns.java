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
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The names of a table's columns, or of a job's fields, found as loosely as people type them. */
public final class Columns {
  private static final Pattern SPACES = Pattern.compile("[\\s\\p{Z}\\p{Cf}]+");
  private static final String COLUMN = "column";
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
    return new Columns(names, COLUMN);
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
    int other = alike.isEmpty() ? byOtherName(name) : -1;
    if (other >= 0) {
      return other;
    }
    String problem =
        alike.isEmpty() ? "there is no " + noun + " " : "more than one " + noun + " is called ";
    throw new BadInput(
        problem
            + quoted(name)
            + (alike.isEmpty() || !noun.equals(COLUMN)
                ? "; the " + noun + "s are " + listed(names)
                : "; name it as one of " + listed(alike.stream().map(Columns::place).toList())));
  }

  /** A column also answers to its place, and to the numbered name that a job has for it. */
  private int byOtherName(String name) {
    List<String> numbered = noun.equals(COLUMN) ? distinctNames() : List.of();
    String wanted = key(name);
    return IntStream.range(0, numbered.size())
        .filter(i -> key(numbered.get(i)).equals(wanted) || key(place(i)).equals(wanted))
        .findFirst()
        .orElse(-1);
  }

  /** What a column is called that has no name. */
  static String place(int index) {
    return COLUMN + " " + (index + 1);
  }

  /**
   * {@code wanted}, or else the first of {@code wanted_2}, {@code wanted_3}, ... that no column
   * has.
   */
  public String unused(String wanted) {
    String name = wanted;
    for (int n = 2; has(name); n++) {
      name = wanted + "_" + n;
    }
    return name;
  }

  /** The names as keys of one JSON object: a repeated one is numbered. */
  public List<String> distinctNames() {
    Set<String> distinct = new LinkedHashSet<>();
    Map<String, Integer> lastNumber = new HashMap<>();
    for (String name : names) {
      String free = name;
      if (distinct.contains(name)) {
        do {
          free = name + "_" + (1 + lastNumber.merge(name, 1, Integer::sum));
        } while (has(free) || distinct.contains(free));
      }
      distinct.add(free);
    }
    return List.copyOf(distinct);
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
