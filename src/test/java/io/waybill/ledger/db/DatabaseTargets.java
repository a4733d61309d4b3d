package io.waybill.ledger.db;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.fuzz.Target;
import java.util.List;

/** The database's URL, for the fuzzer. Nothing is connected to. */
public final class DatabaseTargets {
  public static final List<Target> ALL =
      List.of(
          Target.of(
              "database-url",
              Target.TYPED,
              sample ->
                  assertThat(new DatabaseUrl(sample.text()).dataSource(5).getPortNumbers())
                      .isNotEmpty(),
              "postgres://ann:pass@one:5433,two/db?sslmode=require&sslrootcert=system&connect_timeout=3",
              "jdbc:postgresql:///?host=::1,b&port=1,2&dbname=d&socketTimeout=9&prepareThreshold=0"));

  private DatabaseTargets() {}
}
