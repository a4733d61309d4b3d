package io.waybill.bench;

import io.waybill.support.Child;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** {@code bin/waybill submit --wait}, as a new process each time. */
final class CommandSender implements Sender {
  private final byte[] payload = FileSender.payloadWithRoomForAnId(Site.PAYLOAD.length);
  private final Path file = Files.createTempFile("waybill-bench", ".jsonl");
  private final Installation waybill;
  private final List<String> submit;

  CommandSender(Site site) throws IOException {
    waybill = new Installation(site);
    submit = List.of("submit", site.queue, file.toString(), "--wait");
  }

  @Override
  public void prepare(long from, int jobs) throws IOException {
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file), 1 << 16)) {
      FileSender.writeLines(out, from, jobs, payload);
    }
  }

  @Override
  public void submit(long from, int jobs) {
    try (Child command = waybill.start(submit, "")) {
      command.awaitExit().orFail();
    }
  }

  @Override
  public void close() throws IOException {
    waybill.close();
    Files.delete(file);
  }
}
