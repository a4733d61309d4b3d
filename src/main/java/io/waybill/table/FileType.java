package io.waybill.table;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** A table's format, which its file's name gives. */
enum FileType {
  CSV(".csv"),
  TSV(".tsv"),
  XLSX(".xlsx"),
  JSON_LINES(".jsonl", ".ndjson");

  static final String CHOICES = ".csv, .tsv, .xlsx or .jsonl";

  @SuppressWarnings("ImmutableEnumChecker") // List.of
  private final List<String> endings;

  FileType(String... endings) {
    this.endings = List.of(endings);
  }

  static Optional<FileType> of(Path file) {
    String name = file.toString().toLowerCase(Locale.ROOT);
    return Arrays.stream(values())
        .filter(type -> type.endings.stream().anyMatch(name::endsWith))
        .findFirst();
  }
}
