package io.waybill.waiting;

import io.waybill.api.PermanentFailure;
import io.waybill.attempt.Attempt;
import io.waybill.attempt.SendBackScope;
import io.waybill.attempt.checkpoint.Batched;
import io.waybill.job.StepTable;
import io.waybill.job.Wait;
import io.waybill.ledger.waits.ParkingLedger;
import io.waybill.ledger.waits.ParkingLedger.Open;
import io.waybill.ledger.waits.ParkingLedger.Place;
import io.waybill.trace.JobSpan;
import java.util.List;
import java.util.Map;
import org.apache.camel.Exchange;
import org.apache.camel.trait.message.MessageTrait;
import org.jspecify.annotations.Nullable;

/** Stops one attempt at a waiting step, and keeps where that was. */
public final class Parking {
  private static final String PROPERTY = "CamelWaybillParking";

  private final Attempt attempt;
  private final Exchange own;
  private final WaitingSteps steps;
  private volatile @Nullable Place place;

  private Parking(Attempt attempt, Exchange own, WaitingSteps steps) {
    this.attempt = attempt;
    this.own = own;
    this.steps = steps;
  }

  /** Lets the waiting steps of the job's own exchange stop its attempt. */
  public static Parking startAt(Exchange exchange, Attempt attempt, WaitingSteps steps) {
    Parking parking = new Parking(attempt, exchange, steps);
    exchange.setProperty(PROPERTY, parking);
    return parking;
  }

  /** Ends the route here. That is no exception, so no handler of the route's sees it. */
  public static void stopAt(Exchange exchange, String scheme, Wait wait, boolean continues)
      throws Exception {
    Attempt.of(exchange, scheme);
    Parking parking = of(exchange, scheme);
    WaitingStep step = parking.current(exchange, scheme);
    if (continues != step.continues()) {
      throw new PermanentFailure(
          "onTimeout and onFailure of " + scheme + ": cannot be computed; write fail or continue");
    }
    boolean maps = wait.kind() == Wait.Kind.CHILDREN;
    byte[] state = parking.steps.state.capture(exchange, /* withBody= */ !maps, null);
    try (JobSpan span = maps ? parking.attempt.span().send(wait.name()) : JobSpan.NONE) {
      String what = "list for waybill-map:" + wait.name();
      List<byte[]> children =
          maps
              ? parking.children().payloads(exchange.getMessage().getBody(), wait.name(), what)
              : List.of();
      span.with("messaging.batch.message_count", children.size());
      StepTable.Stop stop = StepTable.stopAt(step.step(), wait, parking.steps.all());
      parking.place = new Place(stop, wait, state, children, span.toStore(), null);
    } catch (Exception e) {
      SendBackScope.note(exchange, e);
      throw e;
    }
    exchange.setRouteStop(true);
  }

  /** The same at a model step whose reply comes with a batch. */
  public void stopAt(Exchange exchange, Batched call, byte[] callIds) throws Exception {
    WaitingStep step = current(exchange, "waybill-model with batch=");
    Wait wait = new Wait(Wait.Kind.BATCH, step.step().writtenKey(), null);
    stopAt(step, wait, new Open(call.callId(), call.request()), callIds);
  }

  /**
   * The same for a job that goes on at its step. {@code wait} is the one that {@code show} names.
   */
  public void stopAt(WaitingStep step, Wait wait, Open open, byte[] callIds) throws Exception {
    place =
        new Place(
            StepTable.stopAt(step.step(), wait, steps.all()),
            wait,
            steps.state.capture(own, /* withBody= */ true, callIds),
            List.of(),
            null,
            open);
    own.setRouteStop(true);
  }

  public Children children() {
    return new Children(attempt, own, steps.ledger, steps.bodies);
  }

  public ParkingLedger ledger() {
    return steps.ledger;
  }

  /** Whether the job's route has a waiting step of that name. */
  public boolean hasStep(String name) {
    return steps.all().stream().anyMatch(step -> step.name().equals(name));
  }

  /** Where the route has stopped, if it has. */
  public @Nullable Place place() {
    return place;
  }

  /** That of the attempt that {@code exchange} belongs to, for a step of {@code scheme}. */
  public static Parking of(Exchange exchange, String scheme) {
    if (exchange.getProperty(PROPERTY) instanceof Parking parking) {
      return parking;
    }
    throw misplaced(scheme);
  }

  /** The step that {@code exchange} is at, if the job could go on from there. */
  public WaitingStep current(Exchange exchange, String scheme) {
    WaitingStep step =
        steps
            .atNode(exchange.getExchangeExtension().getHistoryNodeId())
            .filter(found -> own == exchange)
            .orElseThrow(() -> misplaced(scheme));
    if (exchange.getMessage().getPayloadForTrait(MessageTrait.ATTACHMENTS) instanceof Map<?, ?> all
        && !all.isEmpty()) {
      throw new PermanentFailure(
          scheme
              + ": cannot keep the message's attachments; move them to variables, or remove them");
    }
    return step;
  }

  private static PermanentFailure misplaced(String scheme) {
    return new PermanentFailure(
        scheme
            + ": must be a step of the job's own route, outside split, loop and doTry, since a job can go on nowhere else");
  }
}
