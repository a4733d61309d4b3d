package io.waybill.waiting.steps;

import io.waybill.job.Limits;
import io.waybill.job.Wait;
import org.apache.camel.Category;
import org.apache.camel.spi.Metadata;
import org.apache.camel.spi.UriEndpoint;
import org.apache.camel.spi.UriParam;
import org.apache.camel.spi.UriPath;

/**
 * Makes a job of each element of the body, parks until they have finished, and gives their results.
 */
@UriEndpoint(
    firstVersion = "0.1.0",
    scheme = "waybill-map",
    title = "Waybill Map",
    syntax = "waybill-map:queue",
    producerOnly = true,
    remote = false,
    category = Category.WORKFLOW)
public final class MapEndpoint extends WaitEndpoint {
  @UriPath(description = "The children's queue.")
  @Metadata(required = true)
  private final String queue;

  @UriParam(
      description =
          "Whether the job is dead if a child is not done, or gets the state, result and error of each.",
      defaultValue = "fail",
      enums = "fail,continue")
  private String onFailure = "fail";

  MapEndpoint(String uri, WaitComponent component, String queue) {
    super(uri, component);
    this.queue = queue;
  }

  @Override
  boolean continues() {
    return isContinue("onFailure", onFailure);
  }

  @Override
  Wait waitsFor() {
    return new Wait(Wait.Kind.CHILDREN, Limits.checkQueue(queue), null);
  }

  public String getQueue() {
    return queue;
  }

  public String getOnFailure() {
    return onFailure;
  }

  public void setOnFailure(String onFailure) {
    this.onFailure = onFailure;
  }
}
