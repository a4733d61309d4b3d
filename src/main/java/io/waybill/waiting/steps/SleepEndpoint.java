package io.waybill.waiting.steps;

import io.waybill.job.Wait;
import io.waybill.runtime.text.Durations;
import org.apache.camel.Category;
import org.apache.camel.spi.Metadata;
import org.apache.camel.spi.UriEndpoint;
import org.apache.camel.spi.UriPath;

/** Parks the job for a time. */
@UriEndpoint(
    firstVersion = "0.1.0",
    scheme = "waybill-sleep",
    title = "Waybill Sleep",
    syntax = "waybill-sleep:time",
    producerOnly = true,
    remote = false,
    category = Category.WORKFLOW)
public final class SleepEndpoint extends WaitEndpoint {
  @UriPath(description = "How long, such as 10m.")
  @Metadata(required = true)
  private final String time;

  SleepEndpoint(String uri, WaitComponent component, String time) {
    super(uri, component);
    this.time = time;
  }

  @Override
  Wait waitsFor() {
    return new Wait(Wait.Kind.TIME, "", Durations.parse("the time of waybill-sleep:", time));
  }

  public String getTime() {
    return time;
  }
}
