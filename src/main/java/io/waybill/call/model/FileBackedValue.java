package io.waybill.call.model;

import io.waybill.runtime.text.BadInput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What is made from some files, and made again when one of them is edited. */
final class FileBackedValue<T> {
  private static final Logger LOG = LoggerFactory.getLogger(FileBackedValue.class);
  private static final String EMPTY = "empty";

  private final List<Path> files;
  private final List<String> first;
  private final Supplier<T> load;
  private volatile List<String> versions;
  private volatile T value;

  /** The first load may fail. After it, a file that is broken or half saved kills no job. */
  FileBackedValue(List<Path> files, Supplier<T> load) {
    this.files = files;
    this.load = load;
    this.first = versions();
    this.versions = first;
    this.value = load.get();
  }

  T get() {
    if (!versions().equals(versions)) {
      reload();
    }
    return value;
  }

  private synchronized void reload() {
    // Taken first, so that an edit during the load is seen by the next job.
    List<String> now = versions();
    if (now.equals(versions)) {
      return;
    }
    try {
      for (int i = 0; i < files.size(); i++) {
        // An editor empties a file before it writes it.
        if (now.get(i).equals(EMPTY) && !first.get(i).equals(EMPTY)) {
          throw new BadInput(files.get(i) + " is empty");
        }
      }
      value = load.get();
      LOG.info("Read {} again after an edit", files);
    } catch (BadInput e) {
      LOG.warn("{}; the step goes on as it was before the edit", e.getMessage());
    }
    versions = now;
  }

  private List<String> versions() {
    return files.stream().map(FileBackedValue::version).toList();
  }

  private static String version(Path file) {
    try {
      BasicFileAttributes seen = Files.readAttributes(file, BasicFileAttributes.class);
      return seen.size() == 0
          ? EMPTY
          : seen.fileKey() + " " + seen.lastModifiedTime() + " " + seen.size();
    } catch (IOException e) {
      return "missing";
    }
  }
}
