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
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.Function;

/** The jobs of several files in turn, with one file open at a time. {@code -} is standard input. */
public final class JobFiles implements Iterator<Input>, AutoCloseable {
  private static final String STANDARD_INPUT = "-";

  private final Iterator<String> names;
  private final InputStream standardInput;
  private final boolean whole;
  private final JobMaker maker;
  private Iterator<Input> current = Collections.emptyIterator();
  private Function<Path, Table> tables = file -> Table.open(file, TableOptions.NONE);
  private volatile Closeable open = InputStream.nullInputStream();

  /** With {@code whole}, each file is one job; else it is a table, or holds jobs as JSON. */
  public JobFiles(List<String> names, InputStream standardInput, boolean whole, JobMaker maker) {
    this.names = names.iterator();
    this.standardInput = standardInput;
    this.whole = whole;
    this.maker = maker;
  }

  /** How a file with the name of a table is opened. */
  public JobFiles openingTables(Function<Path, Table> opener) {
    tables = opener;
    return this;
  }

  @Override
  public boolean hasNext() {
    while (!current.hasNext() && names.hasNext()) {
      close();
      current = read(names.next());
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

  private Iterator<Input> read(String name) {
    if (name.equals(STANDARD_INPUT)) {
      return read("stdin", "stdin", standardInput);
    }
    try {
      Path file = Path.of(name);
      if (Files.isDirectory(file)) {
        throw cannotRead(name, "it is a folder; name the files in it");
      }
      if (!whole && Table.isTable(file)) {
        TableJobs rows = new TableJobs(name, tables.apply(file), maker);
        open = rows;
        return rows;
      }
      InputStream bytes = Files.newInputStream(file);
      open = bytes;
      // Without its folder, so that the same file is the same job from wherever it is submitted.
      return read(name, String.valueOf(file.getFileName()), bytes);
    } catch (NoSuchFileException e) {
      throw cannotRead(name, "no such file");
    } catch (AccessDeniedException e) {
      throw cannotRead(name, "permission denied");
    } catch (InvalidPathException e) {
      throw cannotRead(name, "this locale cannot spell the name; set LC_ALL=C.UTF-8");
    } catch (IOException e) {
      throw cannotRead(name, Texts.rootMessage(e));
    }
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
      throw new BadInput(Texts.oneLine(name) + ": " + e.getMessage());
    }
  }

  private static BadInput cannotRead(String name, String why) {
    return new BadInput("cannot read " + Texts.oneLine(name) + ": " + why);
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
