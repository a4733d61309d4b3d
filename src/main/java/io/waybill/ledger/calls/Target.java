package io.waybill.ledger.calls;

import io.waybill.ledger.db.Parameters;

/**
 * What can be paused and paced by itself: one model under a NAME, or one service.
 *
 * @param name a model step's NAME, or a service's origin
 * @param model as requests name it; empty if they name none
 */
public record Target(String name, String model) {
  /** A NAME and an origin hold no space. */
  public static Target ofKey(String key) {
    String[] parts = key.split(" ", 2);
    return new Target(parts[0], parts[1]);
  }

  /** Such as {@code model default (small)}, or {@code service http://localhost:8000}. */
  public String label() {
    return (isService() ? "service " : "model ")
        + name
        + (model.isEmpty() ? "" : " (" + model + ")");
  }

  public String key() {
    return name + " " + model;
  }

  /** As {@code waybill.is_service} tells it in SQL. */
  public boolean isService() {
    return name.contains("://");
  }

  Parameters parameters(long worker) {
    return new Parameters()
        .with("name", name)
        .with("model", model)
        .with("key", key())
        .with("worker", worker);
  }
}
