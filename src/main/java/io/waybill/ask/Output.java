package io.waybill.ask;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.waybill.app.Stop;
import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Json;
import io.waybill.table.Columns;
import io.waybill.table.TableWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The input, row for row, with each row's answer or error. */
public final class Output {
  /** Few, since each may bring a long answer. */
  private static final int ROWS_AT_ONCE = 200;

  private final Sheet sheet;
  private final List<String> fields;
  private final @Nullable Path file;
  private final OutputStream otherwise;

  /**
   * Refuses a {@code file} that cannot be written or is one of the {@code inputs}, before anything
   * is paid for.
   */
  public Output(
      Question question,
      Sheet sheet,
      @Nullable Path file,
      OutputStream otherwise,
      List<Path> inputs)
      throws IOException {
    this.sheet = sheet;
    this.fields = question.fields();
    this.file = file;
    this.otherwise = otherwise;
    if (file != null) {
      for (Path input : inputs) {
        if (Files.exists(file) && Files.isSameFile(file, input)) {
          throw new BadInput("the output " + file + " is also an input; choose another name");
        }
      }
      open(/* withErrors= */ false).close();
    }
  }

  /** {@code whyUnasked} is the error of a row that has no answer and did not fail. */
  void write(Answers answers, boolean withErrors, String whyUnasked, Stop stop) {
    try (TableWriter writer = open(withErrors);
        Stream<Sheet.Entry> all = sheet.entries()) {
      for (Iterator<Sheet.Entry> entries = all.iterator(); entries.hasNext(); ) {
        stop.check();
        List<Sheet.Entry> batch = new ArrayList<>();
        while (batch.size() < ROWS_AT_ONCE && entries.hasNext()) {
          batch.add(entries.next());
        }
        List<UUID> keys =
            batch.stream()
                .flatMap(entry -> Stream.ofNullable(entry.request()))
                .map(RowRequest::key)
                .toList();
        Iterator<RequestState> states = answers.of(keys, /* withResults= */ true).iterator();
        for (Sheet.Entry entry : batch) {
          writer.write(
              entry.row(),
              entry.request() == null ? List.of() : cells(states.next(), withErrors, whyUnasked));
        }
      }
      writer.commit();
    }
  }

  private List<JsonNode> cells(RequestState state, boolean withErrors, String whyUnasked) {
    if (state instanceof RequestState.Answered answered) {
      JsonNode answer = parse(Objects.requireNonNull(answered.result())).path(AskRoute.ANSWER);
      return fields.isEmpty()
          ? List.of(answer)
          : fields.stream()
              .map(field -> answer.has(field) ? answer.get(field) : NullNode.getInstance())
              .toList();
    } else if (!withErrors) {
      throw ServerFailure.refusal(
          "an answer was pruned or erased while the output was written; run the command again",
          null);
    }
    List<JsonNode> cells =
        new ArrayList<>(Collections.nCopies(Math.max(1, fields.size()), NullNode.getInstance()));
    cells.add(
        TextNode.valueOf(
            state instanceof RequestState.Failed failed ? failed.error() : whyUnasked));
    return cells;
  }

  private TableWriter open(boolean withErrors) {
    List<String> wanted = new ArrayList<>(fields.isEmpty() ? List.of(AskRoute.ANSWER) : fields);
    if (withErrors) {
      wanted.add("error");
    }
    List<String> names = new ArrayList<>(sheet.table().columns().names());
    wanted.forEach(name -> names.add(Columns.of(names).unused(name)));
    List<String> added = names.subList(names.size() - wanted.size(), names.size());
    return file == null
        ? TableWriter.toStream(otherwise, sheet.table(), added)
        : TableWriter.toFile(file, sheet.table(), added);
  }

  private static JsonNode parse(String result) {
    try {
      return Json.MAPPER.readTree(result);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
