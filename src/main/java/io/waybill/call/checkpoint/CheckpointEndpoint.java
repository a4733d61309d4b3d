package io.waybill.call.checkpoint;

import io.waybill.attempt.Addresses;
import io.waybill.attempt.checkpoint.CheckpointProducer;
import io.waybill.attempt.checkpoint.CostlyStep;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;
import java.util.regex.Pattern;
import org.apache.camel.Category;
import org.apache.camel.Consumer;
import org.apache.camel.Processor;
import org.apache.camel.Producer;
import org.apache.camel.spi.Metadata;
import org.apache.camel.spi.UriEndpoint;
import org.apache.camel.spi.UriParam;
import org.apache.camel.spi.UriPath;
import org.apache.camel.support.DefaultEndpoint;
import org.apache.camel.util.URISupport;

/**
 * Runs another endpoint once for each job and input, and answers later attempts from the ledger.
 */
@UriEndpoint(
    firstVersion = "0.1.0",
    scheme = "waybill-checkpoint",
    title = "Waybill Checkpoint",
    syntax = "waybill-checkpoint:endpoint",
    producerOnly = true,
    lenientProperties = true,
    remote = false,
    category = Category.CORE)
public final class CheckpointEndpoint extends DefaultEndpoint {
  /**
   * A password is no part of a step: changing it must not run anything again. Camel's own list of
   * secrets is too wide for this, since {@code user} or {@code pageToken} makes another request.
   */
  private static final Pattern PASSWORD =
      Pattern.compile(
          "(?i)(://[^/:@?]*):[^/@?]*(?=@)|([?&][\\w.]*(?:password|passphrase|secret(?:Key)?)=)(?:RAW\\(.*?\\)(?=&|$)|[^&]*)");

  @UriPath(description = "The endpoint to run. Any other option is that endpoint's.")
  @Metadata(required = true)
  private final String endpoint;

  @UriParam(description = "Whether a job's later attempts reuse the output.", defaultValue = "true")
  private boolean checkpoint = true;

  CheckpointEndpoint(String uri, CheckpointComponent component, String endpoint) {
    super(uri, component);
    this.endpoint = endpoint;
  }

  @Override
  public boolean isRemote() {
    return false;
  }

  @Override
  public Producer createProducer() throws Exception {
    String identity = PASSWORD.matcher(URISupport.normalizeUri(endpoint)).replaceAll("$1$2");
    String label = Texts.error(Addresses.shown(endpoint));
    return new CheckpointProducer(
        this,
        "waybill-checkpoint",
        new CostlyStep(label, identity, checkpoint, false),
        getCamelContext().getEndpoint(endpoint));
  }

  @Override
  public Consumer createConsumer(Processor processor) {
    throw new BadInput("waybill-checkpoint: is a step; use it with to, not from");
  }

  public String getEndpoint() {
    return endpoint;
  }

  public boolean isCheckpoint() {
    return checkpoint;
  }

  public void setCheckpoint(boolean checkpoint) {
    this.checkpoint = checkpoint;
  }
}
