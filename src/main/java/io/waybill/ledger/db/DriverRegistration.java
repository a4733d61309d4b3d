package io.waybill.ledger.db;

import java.sql.SQLException;
import org.postgresql.Driver;

/**
 * The JDBC driver's entry in the JVM's own list, which would keep the classes of an uninstalled
 * bundle loaded. Only for a host in which Waybill has a copy of the driver to itself.
 */
public final class DriverRegistration {
  private DriverRegistration() {}

  public static void add() throws SQLException {
    if (!Driver.isRegistered()) {
      Driver.register();
    }
  }

  public static void remove() throws SQLException {
    Driver.deregister();
  }
}
