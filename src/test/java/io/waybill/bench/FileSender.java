package io.waybill.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.app.RelayHost;
import io.waybill.app.Settings;
import io.waybill.job.payload.Format;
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
  private int tenants;

  FileSender(String queue, Settings settings, int payloadBytes) throws IOException {
    this.queue = queue;
    payload = payloadWithRoomForAnId(payloadBytes);
    host = new RelayHost(settings);
    operations = Operations.of(host.node());
  }

  /** From now on the jobs go round so many tenants, whom a field names; with 0 they have none. */
  void goRound(int count) {
    tenants = count;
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
      if (tenants == 0) {
        writeLines(out, from, jobs, payload);
        return;
      }
      byte[] named = payload.clone();
      for (long n = from; n < from + jobs; n++) {
        // In place of the text's start, which keeps the size.
        byte[] start =
            ("{\"tenant\":\"" + (1_000_000 + n % tenants) + "\",\"text\":\"").getBytes(UTF_8);
        System.arraycopy(start, 0, named, 0, start.length);
        writeLines(out, n, 1, named);
      }
    }
  }

  @Override
  public void submit(long from, int jobs) {
    JobMaker maker =
        new JobMaker(Format.JSON, null, null, null).tenantFrom(tenants == 0 ? null : "tenant");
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
