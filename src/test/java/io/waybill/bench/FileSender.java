package io.waybill.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.app.RelayHost;
import io.waybill.app.Settings;
import io.waybill.job.Format;
import io.waybill.ops.Operations;
import io.waybill.ops.submit.JobFiles;
import io.waybill.ops.submit.JobMaker;
import io.waybill.runtime.Progress;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What {@code waybill submit} does once its JVM is up, on connections of its own. */
final class FileSender implements Sender {
  private static final int ID_FIELD = ("\"id\":\"" + Site.id(0) + "\",").length();

  private final String queue;
  private final byte[] payload;
  private final Path file = Files.createTempFile("waybill-bench", ".jsonl");
  private final RelayHost host;
  private final Operations operations;

  FileSender(String queue, Settings settings, int payloadBytes) throws IOException {
    this.queue = queue;
    payload = payloadWithRoomForAnId(payloadBytes);
    host = new RelayHost(settings);
    operations = Operations.of(host.node());
  }

  static byte[] payloadWithRoomForAnId(int bytes) {
    return Site.payload(bytes - ID_FIELD);
  }

  /** JSON Lines, each of which is the payload with the job's id as its first field. */
  static void writeLines(OutputStream out, long from, int jobs, byte[] payload) throws IOException {
    for (long n = from; n < from + jobs; n++) {
      out.write(("{\"id\":\"" + Site.id(n) + "\",").getBytes(UTF_8));
      out.write(payload, 1, payload.length - 1);
      out.write('\n');
    }
  }

  @Override
  public void prepare(long from, int jobs) throws IOException {
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file), 1 << 16)) {
      writeLines(out, from, jobs, payload);
    }
  }

  @Override
  public void submit(long from, int jobs) {
    JobMaker maker = new JobMaker(Format.JSON, null, null, null);
    try (JobFiles input =
        new JobFiles(List.of(file.toString()), InputStream.nullInputStream(), false, maker)) {
      Rounds.require(operations.submit(queue, input, "bench", Progress.NONE).stored(), jobs);
    }
  }

  @Override
  public void close() throws IOException {
    host.close();
    Files.delete(file);
  }
}
