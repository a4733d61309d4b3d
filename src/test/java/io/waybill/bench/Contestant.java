package io.waybill.bench;

import io.waybill.support.Database;
import java.sql.Timestamp;
import java.time.Instant;

/** A way of submitting and running jobs. It is given its step when it is made, and is running. */
interface Contestant extends Sender {
  /** How many jobs have their result on record, and when the last was written. */
  record Results(long count, Instant last) {
    /** From a query that gives a count and a time. */
    static Results of(Database db, String sql, Object... parameters) {
      Database.RowReader<Results> reader =
          row -> {
            Timestamp last = row.getTimestamp(2);
            return new Results(row.getLong(1), last == null ? Instant.EPOCH : last.toInstant());
          };
      return db.query(sql, reader, parameters).get(0);
    }
  }

  Results results();

  /** Stops any frequent polling, which would take from the others' turns. */
  default void rest() {}

  default void resume() {}
}
