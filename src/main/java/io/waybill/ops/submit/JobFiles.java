package io.waybill.ops.submit;

import io.waybill.job.Limits;
import io.waybill.job.submit.Input;
import io.waybill.job.submit.NewJob;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;
import io.waybill.table.Table;
import io.waybill.table.TableOptions;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The jobs of several files in turn, with one file open at a time. {@code -} is standard input. */
public final class JobFiles implements Iterator<Input>, AutoCloseable {
  private static final String STANDARD_INPUT = "-";

  private final Iterator<String> names;
  private final InputStream standardInput;
  private final boolean whole;
  private final JobMaker maker;
  private final Map<String, Path> named = new HashMap<>();
  private @Nullable Path folder;
  private Iterator<Path> inFolder = Collections.emptyIterator();
  private Iterator<Input> current = Collections.emptyIterator();
  private BiFunction<Path, List<String>, Table> tables =
      (file, columns) -> Table.open(file, TableOptions.NONE, columns);
  private volatile Closeable open = InputStream.nullInputStream();

  /**
   * With {@code whole}, each file is one job, also in a folder; else it is a table, or holds jobs
   * as JSON.
   */
  public JobFiles(List<String> names, InputStream standardInput, boolean whole, JobMaker maker) {
    this.names = names.iterator();
    this.standardInput = standardInput;
    this.whole = whole;
    this.maker = maker;
  }

  /** How a file with the name of a table is opened, given the columns that options name. */
  public JobFiles openingTables(BiFunction<Path, List<String>, Table> opener) {
    tables = opener;
    return this;
  }

  @Override
  public boolean hasNext() {
    while (!current.hasNext() && (inFolder.hasNext() || names.hasNext())) {
      close();
      current = inFolder.hasNext() ? read(inFolder.next().toString()) : readNamed(names.next());
    }
    return current.hasNext();
  }

  @Override
  public Input next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return current.next();
  }

  private Iterator<Input> readNamed(String name) {
    folder = null;
    return name.equals(STANDARD_INPUT) ? read("stdin", "stdin", standardInput) : read(name);
  }

  private Iterator<Input> read(String name) {
    try {
      Path file = Path.of(name);
      if (Files.isDirectory(file) && !whole) {
        throw cannotRead(name, "it is a folder; name the files in it, or add --files");
      } else if (Files.isDirectory(file)) {
        folder = file;
        inFolder = filesIn(file).iterator();
        return Collections.emptyIterator();
      } else if (!whole && Table.isTable(file)) {
        TableJobs rows = new TableJobs(name, columns -> tables.apply(file, columns), maker);
        open = rows;
        return rows;
      }
      InputStream bytes = Files.newInputStream(file);
      open = bytes;
      return read(name, whole ? jobName(file) : name, bytes);
    } catch (NoSuchFileException e) {
      throw cannotRead(name, "no such file");
    } catch (FileSystemLoopException e) {
      throw cannotRead(e.getFile(), "it is a link to a folder that holds it");
    } catch (AccessDeniedException e) {
      throw cannotRead(e.getFile(), "permission denied");
    } catch (InvalidPathException e) {
      throw cannotRead(name, "this locale cannot spell the name; set LC_ALL=C.UTF-8");
    } catch (IOException e) {
      throw cannotRead(name, Texts.rootMessage(e));
    }
  }

  /** In the order of their names. Hidden ones are left out, as by a shell's {@code *}. */
  private static List<Path> filesIn(Path top) throws IOException {
    List<Path> files = new ArrayList<>();
    Files.walkFileTree(
        top,
        Set.of(FileVisitOption.FOLLOW_LINKS),
        Integer.MAX_VALUE,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult preVisitDirectory(Path inner, BasicFileAttributes unused) {
            return inner.equals(top) || !isHidden(inner)
                ? FileVisitResult.CONTINUE
                : FileVisitResult.SKIP_SUBTREE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes kind) throws IOException {
            // A pipe would be read for ever.
            if (!isHidden(file) && !kind.isRegularFile()) {
              throw cannotRead(file.toString(), "it is neither a file nor a folder");
            } else if (!isHidden(file)) {
              files.add(file);
            }
            return FileVisitResult.CONTINUE;
          }
        });
    if (files.isEmpty()) {
      throw cannotRead(top.toString(), "the folder holds no file");
    }
    Collections.sort(files);
    return files;
  }

  private static boolean isHidden(Path file) {
    return String.valueOf(file.getFileName()).startsWith(".");
  }

  /** Without what leads to it, so that a file is the same job from wherever it is submitted. */
  private String jobName(Path file) throws IOException {
    String name = String.valueOf(folder == null ? file.getFileName() : folder.relativize(file));
    Path other = maker.usesFileNames() ? named.putIfAbsent(name, file) : null;
    if (other != null && !Files.isSameFile(other, file)) {
      throw new BadInput(
          "%s and %s would both be named %s; give a folder that holds both, and each is named by its path in it"
              .formatted(other, file, name));
    }
    return name;
  }

  private Iterator<Input> read(String name, String fileName, InputStream source) {
    if (!whole) {
      return new JobReader(name, source, maker);
    }
    try {
      NewJob job = maker.fromFile(fileName, source.readNBytes(Limits.MAX_BYTES + 1));
      return List.of(new Input(job, Texts.oneLine(name))).iterator();
    } catch (IOException e) {
      throw cannotRead(name, Texts.rootMessage(e));
    } catch (BadInput e) {
      throw new BadInput(name + ": " + e.getMessage());
    }
  }

  private static BadInput cannotRead(String name, String why) {
    return new BadInput("cannot read " + name + ": " + why);
  }

  @Override
  public void close() {
    try {
      open.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
