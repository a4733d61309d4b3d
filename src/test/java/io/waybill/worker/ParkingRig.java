package io.waybill.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.app.Application;
import io.waybill.cli.Cli;
import io.waybill.support.Child;
import io.waybill.support.Rig;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.camel.Processor;
import org.apache.camel.model.RouteDefinition;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Real servers, the command line, and a record of the steps that ran. */
abstract class ParkingRig {
  @RegisterExtension final Rig rig = new Rig();
  final List<String> ran = new CopyOnWriteArrayList<>();

  Application worker(String options, Consumer<RouteDefinition> steps) {
    return rig.start(routes -> steps.accept(routes.from(rig.uri(options))));
  }

  Processor mark(String step) {
    return exchange -> ran.add(step + " " + Rig.jobId(exchange));
  }

  /** A command on the test's queue. */
  Child.Exit cli(String command, String... arguments) {
    return feed("", command, arguments);
  }

  Child.Exit feed(String input, String command, String... arguments) {
    return new Cli(rig)
        .feed(
            input,
            Stream.concat(Stream.of(command, rig.queue), Stream.of(arguments))
                .toArray(String[]::new));
  }

  void awaitCount(String state, int count) {
    Rig.eventually(() -> assertThat(rig.count(state)).as(state).isEqualTo(count));
  }

  long rows(String table) {
    return rig.db.number("select count(*) from waybill." + table);
  }
}
