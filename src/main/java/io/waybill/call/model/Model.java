package io.waybill.call.model;

import io.waybill.call.Callee;
import io.waybill.call.Request;
import io.waybill.ledger.calls.Calls.Allowance;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One NAME in one process, which all of its steps share. */
final class Model implements Callee {
  private final ModelSettings settings;
  private final Meter meter;

  /** The models that the settings and the steps name. A plain price is meant for these. */
  private final Set<String> chosen = ConcurrentHashMap.newKeySet();

  Model(ModelSettings settings) {
    this.settings = settings;
    this.meter = new Meter(settings.prices(), settings.allowance().tokenGap());
    choose(settings.model());
  }

  /** The model for a step's requests that name none; {@code option} is the step's own. */
  @Nullable String orDefault(@Nullable String option) {
    return option == null ? settings.model() : option;
  }

  /** The settings or a route name {@code model}. A step that {@code toD} made of a job does not. */
  void choose(@Nullable String model) {
    chosen.add(Objects.toString(model, ""));
  }

  ModelRequest request(Prompt prompt, String step) {
    return new ModelRequest(settings, meter, prompt, step);
  }

  @Override
  public String name() {
    return settings.name();
  }

  @Override
  public String label() {
    return "model " + name();
  }

  @Override
  public Allowance allowance() {
    return settings.allowance();
  }

  @Override
  public boolean takesProbes() {
    return true;
  }

  @Override
  public Request probe(String model, String path) {
    Prompt word = Prompt.probe(Api.ofUrl(path).orElse(Api.CHAT), model);
    return new ModelRequest(settings, meter, word, /* step= */ null);
  }

  @Override
  public Optional<String> missing(String model) {
    return settings.missing(model, chosen.contains(model));
  }

  @Override
  public Optional<String> missingPrice(String model) {
    return settings.missingPrice(model, chosen.contains(model));
  }
}
