package io.waybill.chaos;

import io.waybill.support.Fault;
import io.waybill.support.Patience;
import io.waybill.support.Servers;

/** A server whose file system has no room left. One that dies of it is started when there is. */
final class DiskFaults {
  private DiskFaults() {}

  static void database(Episode episode) throws Exception {
    fill(episode, "postgres", "No space left on device");
    episode.healed();
  }

  /** RabbitMQ 4.2 stays up without its log writers, and refuses every login until a restart. */
  static void broker(Episode episode) throws Exception {
    fill(episode, "rabbit1", "enospc");
    episode.rig.servers.kill("rabbit1").close();
    episode.healed();
  }

  private static void fill(Episode episode, String server, String complaint) throws Exception {
    Servers servers = episode.rig.servers;
    Fault held = episode.holdCalls();
    episode.backlog(40);
    try (Fault full = servers.fillDisk(server)) {
      held.close();
      Patience.until("a write to fail", () -> servers.log(server).contains(complaint));
      episode.sleep(episode.pace.seconds(30, 8));
    }
  }
}
