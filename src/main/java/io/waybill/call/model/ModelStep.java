package io.waybill.call.model;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.api.PermanentFailure;
import io.waybill.attempt.Attempt;
import io.waybill.attempt.ReplyRoom;
import io.waybill.attempt.checkpoint.Checkpoints;
import io.waybill.attempt.checkpoint.CostlyStep;
import io.waybill.attempt.checkpoint.Purchase;
import io.waybill.call.BatchedCall;
import io.waybill.call.CallClient;
import io.waybill.call.CallDecision;
import io.waybill.call.CallDecision.Fault;
import io.waybill.call.CallDecision.Next;
import io.waybill.call.batch.KeptReply;
import io.waybill.ledger.calls.Calls.Batching;
import io.waybill.ledger.checkpoints.CheckpointLedger.Found;
import io.waybill.ledger.checkpoints.CheckpointLedger.Value;
import io.waybill.runtime.text.BadInput;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** All that a model step does, with no endpoint and no exchange. It is cheap to make. */
public final class ModelStep {
  private static final Duration FALLBACK_AFTER = Duration.ofSeconds(10);

  /** The fields that mean the same to every API that writes text. */
  private static final Set<String> COMMON_FIELDS =
      Set.of("temperature", "top_p", "max_tokens", "max_completion_tokens");

  private final ModelOptions options;
  private final CallClient client;
  private final Model model;
  private final List<Model> fallbacks;
  private final Prompts prompts;

  /** For requests that name none. */
  private final @Nullable String usualModel;

  /** Refuses options that do not fit the settings. */
  ModelStep(ModelOptions options, Function<String, Model> models, CallClient client) {
    this.options = options;
    this.client = client;
    model = models.apply(options.name());
    fallbacks = options.fallback().stream().map(models).toList();
    usualModel = options.model() == null ? model.settings().model() : options.model();
    Api.ForSteps api =
        options.api() == null ? model.settings().api() : Apis.named("api", options.api());
    prompts = new Prompts(api, options.text());
    check(api == null ? Apis.CHAT : api);
  }

  /** One call, ready for {@link Checkpoints}. */
  public final class Prepared {
    private final Asked asked;
    private final String stepId;
    private final List<Supplier<CallClient.Choice>> fallbackChoices = new ArrayList<>();

    private Prepared(Asked asked, String stepId) {
      this.asked = asked;
      this.stepId = stepId;
      for (Model next : fallbacks) {
        // Now, so that a body which cannot fall back does not wait for an outage to say so.
        Wording wording = asked.next(apiOf(next, asked), next.settings().model());
        fallbackChoices.add(
            () -> new CallClient.Choice(next, next.request(wording, options.headers(), stepId)));
      }
    }

    /** The same with any fallback, and with none. */
    public CostlyStep step() {

      return new CostlyStep(
          model.label(),
          model.label() + " " + asked.prompt().identity(),
          options.checkpoint(),
          true);
    }

    /** The input of the checkpoint's key. */
    public byte[] input() {
      return asked.key(usualModel);
    }

    /** Takes the reply that a batch has brought, or else buys one. */
    public Checkpoints.Work work(Attempt attempt) {
      return purchase -> {
        Found kept = purchase.batchReply();
        return kept == null ? buy(attempt, request(), purchase) : take(attempt, kept, purchase);
      };
    }

    ModelRequest request() {
      return model.request(asked.first(usualModel), options.headers(), stepId);
    }

    private Value buy(Attempt attempt, ModelRequest first, Purchase purchase) throws Exception {
      CallClient.Choice choice = new CallClient.Choice(model, first);
      List<Supplier<CallClient.Choice>> all = new ArrayList<>(fallbackChoices);
      all.add(0, () -> choice);
      Duration after = Objects.requireNonNullElse(options.fallbackAfter(), FALLBACK_AFTER);
      Callable<Value> direct = () -> client.call(attempt, all, after, purchase);
      Duration longest = options.batch();
      if (longest == null) {
        return direct.call();
      }
      return client.call(
          attempt,
          choice,
          new BatchedCall(
              new Batching(longest, model.settings().prices().discount()),
              call ->
                  first.forBatch(call, attempt.claim().queue(), purchase.step().label(), longest),
              direct),
          purchase);
    }

    /** The reply is to an earlier request of this step, which may have gone to another API. */
    private Value take(Attempt attempt, Found found, Purchase purchase) throws Exception {
      KeptReply kept = KeptReply.read(Objects.requireNonNull(found.value()).bytes());
      Api api = Apis.ofPath(Objects.requireNonNull(found.replyTo()));
      ModelRequest request = request();
      ModelRequest sent =
          api.path().equals(request.path())
              ? request
              : model.request(asked.next(api, usualModel), options.headers(), stepId);
      CallDecision decision;
      try (ReplyRoom room = new ReplyRoom(attempt.replies(), "reply")) {
        decision = sent.judge(kept.reply(), room);
      }
      if (decision.result() != null) {
        return decision.result();
      }
      purchase.discard(String.valueOf(decision.detail()));
      // Such a refusal may be the account's, as when credit runs out in the middle of a batch.
      boolean refused = decision.fault() == Fault.REFUSED && !kept.own();
      // If the job has spent an attempt since this request was stored, asking again costs no other.
      // A function would otherwise spend one on each bad reply of a batch, and die with no call
      // tried twice.
      boolean attemptSpent =
          decision.next() != Next.DIE && found.attempt() < attempt.claim().attempt();
      if (decision.next() == Next.RESEND || refused || attemptSpent) {
        return buy(attempt, request, purchase);
      }
      throw decision.own(model.label() + ": " + decision.detail());
    }

    /** Whether the body is an object, and the step has options that only text can take. */
    boolean ignoresOptions() {
      return asked.text() == null
          && (options.text().system() != null || !options.text().fields().isEmpty());
    }
  }

  /**
   * A body that can be no request is a permanent failure.
   *
   * @param body is not changed, and must not be while the call is in use
   * @param stepId names, within its queue, the step whose earlier replies show what this may cost
   */
  public Prepared prepare(JsonNode body, String stepId) {
    return new Prepared(prompts.read(body), stepId);
  }

  /** The first that is asked. */
  public Model model() {
    return model;
  }

  /**
   * Says that the options are the program's own and no job's, so that a plain price is for them.
   */
  public void chooseModel() {
    model.choose(usualModel);
  }

  /** The fallbacks that cannot be called, each with what has to be set. */
  List<String> unsetFallbacks() {
    return fallbacks.stream()
        .flatMap(
            next ->
                next
                    .missing(Objects.toString(next.settings().model(), ""))
                    .map(what -> next.name() + ": " + what)
                    .stream())
        .toList();
  }

  private static Api.ForSteps apiOf(Model next, Api first) {
    Api.ForSteps own = next.settings().api();
    return own != null ? own : first.equals(Apis.EMBEDDINGS) ? Apis.EMBEDDINGS : Apis.CHAT;
  }

  private Api apiOf(Model next, Asked asked) {
    Api first = asked.prompt().api();
    Api.ForSteps own = apiOf(next, first);
    if (asked.text() != null || own.equals(first)) {
      return own;
    } else if (asked.prompt().shape() instanceof Prompt.BatchLine
        && Objects.equals(next.settings().api(), prompts.api())) {
      return first;
    }
    throw new PermanentFailure(
        "a body that is an object is not translated, so it cannot fall back to %s, whose api is %s; it is a request for %s"
            .formatted(next.name(), own.word(), first.path()));
  }

  private void check(Api.ForSteps api) {
    String step = "waybill-model:" + options.name();
    ModelOptions.ForText text = options.text();
    Optional<String> streams = Prompts.unsupported(text.fields());
    if (streams.isPresent()) {
      throw new BadInput(
          step + " needs each reply whole and at once; remove field." + streams.get());
    } else if (api.equals(Apis.MESSAGES) && model.settings().isOpenAi()) {
      throw new BadInput(
          step
              + " would send api=messages to OpenAI; set waybill.model."
              + options.name()
              + ".api=messages, or .url");
    } else if (!api.generates()
        && (text.system() != null
            || text.schema() != null
            || COMMON_FIELDS.stream().anyMatch(text.fields()::has))) {
      throw new BadInput(
          step
              + " has api=embeddings, which takes no system, schema, temperature, topP or maxTokens");
    }
    Optional<String> particular =
        text.fields()
            .propertyStream()
            .map(Map.Entry::getKey)
            .filter(field -> !COMMON_FIELDS.contains(field))
            .findFirst();
    for (Model next : fallbacks) {
      Api.ForSteps own = apiOf(next, api);
      String refusal =
          "%s has api=%s, and cannot fall back to %s, whose api is %s"
              .formatted(step, api.word(), next.name(), own.word());
      if (own.generates() != api.generates()) {
        throw new BadInput(refusal);
      } else if (!own.equals(api) && particular.isPresent()) {
        throw new BadInput(refusal + ", because field." + particular.get() + " is not translated");
      } else if (options.model() != null && next.settings().isServerWithNoModel()) {
        throw new BadInput(
            "model= of %s is only for the first model; set waybill.model.%s.model for its fallback"
                .formatted(step, next.name()));
      }
    }
  }
}
