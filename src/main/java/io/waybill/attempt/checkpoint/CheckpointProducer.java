package io.waybill.attempt.checkpoint;

import io.waybill.api.WaybillHeaders;
import io.waybill.attempt.Attempt;
import io.waybill.attempt.Failures;
import io.waybill.attempt.SendBackScope;
import io.waybill.attempt.StepTry;
import io.waybill.attempt.body.Bodies;
import io.waybill.attempt.body.BodyOrigin;
import io.waybill.attempt.body.JobExchanges;
import io.waybill.ledger.checkpoints.CheckpointLedger.Value;
import java.util.Objects;
import java.util.UUID;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.Producer;
import org.apache.camel.StreamCache;
import org.apache.camel.spi.UnitOfWork;
import org.apache.camel.support.DefaultProducer;
import org.apache.camel.support.PluginHelper;
import org.apache.camel.support.UnitOfWorkHelper;
import org.apache.camel.support.service.ServiceHelper;

/** Runs any endpoint as a costly step. It sees only what a checkpoint's key covers, and the job. */
public final class CheckpointProducer extends DefaultProducer {
  private final String scheme;
  private final CostlyStep step;
  private final Producer target;
  private final Bodies bodies;

  public CheckpointProducer(Endpoint own, String scheme, CostlyStep step, Endpoint target)
      throws Exception {
    super(own);
    this.scheme = scheme;
    this.step = step;
    this.target = target.createProducer();
    this.bodies = new Bodies(own.getCamelContext());
  }

  @Override
  protected void doStart() {
    ServiceHelper.startService(target.getEndpoint(), target);
  }

  @Override
  protected void doStop() {
    ServiceHelper.stopService(target);
  }

  @Override
  public void process(Exchange exchange) throws Exception {
    Attempt attempt = Attempt.of(exchange, scheme);
    Checkpoints.of(exchange)
        .run(
            exchange,
            step,
            bodies.value(exchange, "input of " + step.label()).bytes(),
            purchase -> call(exchange, attempt, purchase.callId()));
  }

  private Value call(Exchange outer, Attempt attempt, UUID callId) throws Exception {
    Exchange inner = JobExchanges.create(getEndpoint(), outer.getPattern());
    Object body = outer.getMessage().getBody();
    if (body instanceof StreamCache cache) {
      cache.reset();
    }
    inner.getMessage().setBody(body);
    JobExchanges.nameJob(inner.getMessage(), attempt.claim());
    inner.getMessage().setHeader(WaybillHeaders.CALL_ID, callId.toString());
    attempt.span().handTo(inner);
    inner.setProperty(Attempt.PROPERTY, attempt);
    inner.setProperty(Checkpoints.PROPERTY, Checkpoints.of(outer));
    inner.setProperty(BodyOrigin.PROPERTY, BodyOrigin.of(outer));
    inner.getExchangeExtension().setFromEndpoint(outer.getFromEndpoint());
    inner.setProperty(
        Checkpoints.INSIDE, step.kept() ? callId : outer.getProperty(Checkpoints.INSIDE));
    inner.setProperty(StepTry.PROPERTY, outer.getProperty(StepTry.PROPERTY));
    UsedReplies.inherit(outer, inner);
    SendBackScope scope =
        Objects.requireNonNullElse(SendBackScope.of(outer), attempt.scope()).inner();
    inner.setProperty(SendBackScope.PROPERTY, scope);
    OuterVariables variables = OuterVariables.watch(outer, inner, step.label());
    // Its own, and ended here: a stream that the endpoint gives back is closed when it ends.
    UnitOfWork work = PluginHelper.getUnitOfWorkFactory(outer.getContext()).createUnitOfWork(inner);
    inner.getExchangeExtension().setUnitOfWork(work);
    try {
      target.process(inner);
      // An endpoint that swallowed it has made something up, which must not be saved.
      scope.throwIfSentBack();
      variables.throwIfRead();
      Failures.throwIfAny(inner);
      return bodies.value(inner, "output of " + step.label());
    } finally {
      UnitOfWorkHelper.doneUow(work, inner);
    }
  }
}
