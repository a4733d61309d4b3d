package io.waybill.worker;

import static io.waybill.support.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.app.Application;
import io.waybill.support.Database;
import io.waybill.support.Gates;
import io.waybill.support.Rig;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A worker's claims live as long as it can commit them. */
class HeartbeatIT {
  @RegisterExtension final Rig rig = new Rig();
  private final Gates step = new Gates();

  @Test
  void runningJobKeepsItsClaimWhileTheServerTakesNoMoreConnections() throws SQLException {
    Application worker = rig.set("waybill.lapse", "2s").worker("", step);
    rig.submit("a", "1");
    step.awaitRun("a");
    Database admin = rig.db.admin();

    try (Connection last = rig.db.connect()) {
      admin.execute("alter role " + rig.db.name() + " connection limit 0");
      eventually(
          () ->
              assertThat(
                      admin.column(
                          "select pg_terminate_backend(pid, 5000) from pg_stat_activity"
                              + " where datname = ? and query like '%into waybill.worker%'",
                          rig.db.name()))
                  .hasSize(1));
      String lapsed = admin.column("select now() + interval '2s'").get(0);

      String kept = "worker where cardinality(claims) = 1 and seen_at > '" + lapsed + "'";
      eventually(() -> assertThat(count(last, kept)).isOne());
      step.open("a");
      worker.close();

      assertThat(count(last, "jobs where state = 'done' and attempts = 1")).isOne();
      assertThat(count(last, "worker")).isZero();
    }
  }

  private static long count(Connection connection, String rows) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet count = statement.executeQuery("select count(*) from waybill." + rows)) {
      count.next();
      return count.getLong(1);
    }
  }
}
