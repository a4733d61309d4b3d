package io.waybill.waiting;

import io.waybill.api.WaybillHeaders;
import io.waybill.attempt.Attempt;
import io.waybill.attempt.ReplyRoom;
import io.waybill.attempt.body.Bodies;
import io.waybill.attempt.checkpoint.Checkpoints;
import io.waybill.camel.Continuations;
import io.waybill.job.StepTable;
import io.waybill.job.Wait;
import io.waybill.job.WaitTable.Outcome;
import io.waybill.job.retry.Refused;
import io.waybill.job.retry.SentBack;
import io.waybill.ledger.waits.ParkingLedger;
import io.waybill.ledger.waits.ParkingLedger.Waking;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.Route;
import org.apache.camel.model.ModelCamelContext;
import org.apache.camel.model.RouteDefinition;
import org.jspecify.annotations.Nullable;

/** One route's waiting steps, and the way on from each for a job whose wait is over. */
public final class WaitingSteps {

  private static final Duration FOR_ANOTHER_WORKER = Duration.ofSeconds(1);

  final ParkingLedger ledger;
  final Bodies bodies;
  final ExchangeState state;
  private final Map<String, WaitingStep> byName;
  private final ParkingLedger.Steps names;

  public WaitingSteps(Route route, ParkingLedger ledger, Bodies bodies) {
    List<WaitingStep> steps = install(route);
    this.ledger = ledger;
    this.bodies = bodies;
    state = new ExchangeState(bodies);
    byName = steps.stream().collect(Collectors.toMap(WaitingStep::name, step -> step));
    names =
        new ParkingLedger.Steps(
            steps.stream().map(WaitingStep::step).toList(),
            steps.stream()
                .filter(WaitingStep::continues)
                .map(WaitingStep::name)
                .collect(Collectors.toSet()));
  }

  private static List<WaitingStep> install(Route route) {
    CamelContext context = route.getCamelContext();
    // Not the route's own reference to it, which is gone when the route is started later or again.
    RouteDefinition definition =
        ((ModelCamelContext) context).getRouteDefinition(route.getRouteId());
    if (definition == null) {
      return List.of();
    }
    // A route that is no job's has no consumer of Waybill's to find a step of its own misplaced.
    ((ModelCamelContext) context)
        .getRouteDefinitions().stream()
            .filter(other -> other.getEndpointUrl().startsWith("direct:"))
            .forEach(other -> WaitingStep.in(context, other));
    List<WaitingStep> defined = WaitingStep.in(context, definition);
    Set<String> made =
        Continuations.install(
            route,
            definition,
            defined.stream()
                .collect(Collectors.toMap(WaitingStep::nodeId, step -> step.step().goesOnAt())));
    return defined.stream().filter(step -> made.contains(step.nodeId())).toList();
  }

  public List<StepTable.Step> all() {
    return names.all();
  }

  Optional<WaitingStep> atNode(@Nullable String nodeId) {
    return byName.values().stream().filter(step -> step.nodeId().equals(nodeId)).findFirst();
  }

  /**
   * Makes {@code exchange} what it was at the job's wait, with what has come since, and sends it on
   * from there. False if the wait is not over after all.
   */
  public boolean restore(Attempt attempt, Exchange exchange, Checkpoints checkpoints)
      throws Exception {
    Children children = new Children(attempt, exchange, ledger, bodies);
    try (ReplyRoom room = new ReplyRoom(attempt.replies(), "state after the wait")) {
      Waking waking = read(attempt, room);
      WaitingStep step = step(waking);
      if (waking.decision().outcome() == Outcome.NOT_OVER) {
        return false;
      } else if (waking.decision().fails()) {
        throw failure(waking, children);
      }
      ExchangeState.restore(Objects.requireNonNull(waking.state()), exchange, room);
      if (exchange.removeProperty(ExchangeState.CALL_IDS) instanceof byte[] ids) {
        checkpoints.goOnAt(step.nodeId(), ids);
      } else if (waking.decision().outcome() == Outcome.TIMED_OUT) {
        exchange.getMessage().removeHeader(WaybillHeaders.SIGNAL);
      } else if (waking.signal() != null) {
        exchange
            .getMessage()
            .setHeader(WaybillHeaders.SIGNAL, ExchangeState.parse(waking.signal(), room));
      } else if (waking.waitsFor().kind() == Wait.Kind.CHILDREN) {
        exchange
            .getMessage()
            .setBody(children.results(0, waking.children(), step.continues(), room));
      }
      Continuations.goOnFrom(step.nodeId(), exchange);
      return true;
    }
  }

  private Waking read(Attempt attempt, ReplyRoom room) throws Exception {
    return room.read(
            ReplyRoom.FIRST_READ,
            most -> ledger.wake(attempt.claim(), names, most),
            answer -> answer.filter(WaitingSteps::lacksState).map(Waking::size).orElse(0L))
        .orElseThrow(() -> new SentBack("its claim had ended before it could go on"));
  }

  private static boolean lacksState(Waking waking) {
    return waking.state() == null
        && waking.step() instanceof StepTable.Found
        && waking.decision().goesOn();
  }

  private WaitingStep step(Waking waking) {
    if (waking.step() instanceof StepTable.Found found) {
      return Objects.requireNonNull(byName.get(found.step().name()));
    }
    String where = ((StepTable.Lost) waking.step()).where();
    if (waking.elsewhere()) {
      throw new SentBack(
          FOR_ANOTHER_WORKER, "it was waiting " + where + "; another worker has the step");
    }
    throw new Refused(
        "it was waiting "
            + where
            + "; bring the step back and replay it, or replay it with --fresh");
  }

  private static Refused failure(Waking waking, Children children) throws Exception {
    Wait wait = waking.waitsFor();
    return new Refused(
        waking.notDone() == null
            ? wait.timedOut()
            : children.failure(wait.name(), waking.notDone(), /* quotes= */ true));
  }
}
