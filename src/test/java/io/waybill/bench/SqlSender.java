package io.waybill.bench;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Collections;

/** {@code waybill.submit} on one connection, with a transaction for each submit. */
final class SqlSender implements Sender {
  private final Connection connection;
  private final PreparedStatement one;
  private final PreparedStatement many;

  SqlSender(Site site) throws SQLException {
    connection = site.db.connect();
    one = connection.prepareStatement("select waybill.submit(?, ?, ?::jsonb)");
    many =
        connection.prepareStatement(
            "select count(waybill.submit(?, id, payload::jsonb))"
                + " from unnest(?::text[], ?::text[]) as job (id, payload)");
    one.setString(1, site.queue);
    many.setString(1, site.queue);
  }

  @Override
  public void submit(long from, int jobs) throws SQLException {
    if (jobs == 1) {
      one.setString(2, Site.id(from));
      one.setString(3, Site.PAYLOAD_TEXT);
      one.execute();
    } else {
      many.setObject(2, Site.ids(from, jobs));
      many.setObject(3, Collections.nCopies(jobs, Site.PAYLOAD_TEXT).toArray(String[]::new));
      many.execute();
    }
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
