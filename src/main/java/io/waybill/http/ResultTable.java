package io.waybill.http;

import io.vertx.core.buffer.Buffer;
import io.waybill.ops.Operations;
import io.waybill.ops.inspect.ResultFile;
import io.waybill.ops.inspect.ResultLines;
import io.waybill.runtime.text.BadInput;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.LongFunction;

/**
 * Sends results as a table. That is first written to a file, since the last result may bring a new
 * column.
 */
final class ResultTable implements HttpReply.More {
  private static final int PART_BYTES = RequestMemory.SMALL_BYTES;
  private static final Map<String, String> TYPES =
      Map.of(
          "csv", "text/csv; charset=utf-8",
          "tsv", "text/tab-separated-values; charset=utf-8",
          "xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet");

  private final InputStream file;
  private final Executor readers;

  private ResultTable(InputStream file, Executor readers) {
    this.file = file;
    this.readers = readers;
  }

  static CompletableFuture<HttpReply> reply(
      Operations operations,
      Executor writer,
      Executor readers,
      ApiCall call,
      ResultLines.Form form,
      String format) {
    ResultPages pages = new ResultPages(operations, readers, call, form);
    Map<String, String> headers =
        Map.of(
            "Content-Type",
            Objects.requireNonNull(TYPES.get(format)),
            "Content-Disposition",
            "attachment; filename=results." + format);
    return CompletableFuture.supplyAsync(
        () -> {
          ResultTable table = new ResultTable(write(pages::page, form, format), readers);
          var unused = call.gone().thenRun(table::close);
          return new HttpReply(200, headers, table.read().orElseGet(Buffer::buffer), table);
        },
        writer);
  }

  @Override
  public CompletableFuture<Optional<Buffer>> next() {
    return CompletableFuture.supplyAsync(this::read, readers);
  }

  private static InputStream write(
      LongFunction<ResultLines> pages, ResultLines.Form form, String format) {
    try {
      Path path = Files.createTempFile("waybill-results", "." + format);
      try {
        ResultFile.write(path, form, pages);
        return Files.newInputStream(path, StandardOpenOption.DELETE_ON_CLOSE);
      } catch (IOException | RuntimeException e) {
        Files.delete(path);
        if (e instanceof BadInput && String.valueOf(e.getMessage()).contains(path.toString())) {
          throw new BadInput(String.valueOf(e.getMessage()).replace(path.toString(), "the table"));
        }
        throw e;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Optional<Buffer> read() {
    try {
      return Optional.of(Buffer.buffer(file.readNBytes(PART_BYTES)))
          .filter(part -> part.length() > 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void close() {
    try {
      file.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
