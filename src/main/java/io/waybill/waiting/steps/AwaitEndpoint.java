package io.waybill.waiting.steps;

import io.waybill.job.Limits;
import io.waybill.job.Wait;
import io.waybill.runtime.text.Durations;
import org.apache.camel.Category;
import org.apache.camel.spi.Metadata;
import org.apache.camel.spi.UriEndpoint;
import org.apache.camel.spi.UriParam;
import org.apache.camel.spi.UriPath;
import org.jspecify.annotations.Nullable;

/** Parks the job until a signal comes. */
@UriEndpoint(
    firstVersion = "0.1.0",
    scheme = "waybill-await",
    title = "Waybill Await",
    syntax = "waybill-await:name",
    producerOnly = true,
    remote = false,
    category = Category.WORKFLOW)
public final class AwaitEndpoint extends WaitEndpoint {
  @UriPath(description = "The signal's name.")
  @Metadata(required = true)
  private final String name;

  @UriParam(description = "The longest wait, such as 3d. Default: none.")
  private @Nullable String timeout;

  @UriParam(
      description = "Whether the job is then dead, or goes on with no signal.",
      defaultValue = "fail",
      enums = "fail,continue")
  private String onTimeout = "fail";

  AwaitEndpoint(String uri, WaitComponent component, String name) {
    super(uri, component);
    this.name = name;
  }

  @Override
  boolean continues() {
    return isContinue("onTimeout", onTimeout);
  }

  @Override
  Wait waitsFor() {
    return new Wait(
        Wait.Kind.SIGNAL,
        Limits.checkSignal(name),
        timeout == null
            ? null
            : Durations.parsePositive("timeout of waybill-await:" + name, timeout));
  }

  public String getName() {
    return name;
  }

  public @Nullable String getTimeout() {
    return timeout;
  }

  public void setTimeout(String timeout) {
    this.timeout = timeout;
  }

  public String getOnTimeout() {
    return onTimeout;
  }

  public void setOnTimeout(String onTimeout) {
    this.onTimeout = onTimeout;
  }
}
