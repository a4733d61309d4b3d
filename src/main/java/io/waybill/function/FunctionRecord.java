package io.waybill.function;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.api.PermanentFailure;
import io.waybill.api.WaitTimedOut;
import io.waybill.attempt.Attempt;
import io.waybill.attempt.ReplyRoom;
import io.waybill.attempt.checkpoint.Checkpoints;
import io.waybill.job.Claim;
import io.waybill.job.retry.SentBack;
import io.waybill.ledger.checkpoints.CheckpointLedger;
import io.waybill.ledger.checkpoints.CheckpointLedger.Checkpoint;
import io.waybill.ledger.checkpoints.CheckpointLedger.Entries;
import io.waybill.ledger.checkpoints.CheckpointLedger.Entry;
import io.waybill.ledger.checkpoints.CheckpointLedger.Saved;
import io.waybill.ledger.checkpoints.CheckpointLedger.Value;
import io.waybill.ledger.checkpoints.Role;
import io.waybill.ledger.checkpoints.Role.Kind;
import io.waybill.ledger.checkpoints.Role.Part;
import io.waybill.runtime.text.Texts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What the ledger holds of one job's function, and which names this run has used. It is read once.
 * Nothing on it is ever replaced: of two outcomes for one name, the first stands.
 */
final class FunctionRecord {
  private static final int MAX_NAMES = 10_000;
  private static final int MAX_SIGNALS = 1000;
  private static final long MAX_BYTES = 64 * 1024 * 1024;
  private static final int MAX_NAME_CHARS = 200;
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cs}]");

  /** Most records fit, and are then read by one statement. */
  private static final int FIRST_READ = 64 * 1024;

  /** One name. Only the call that has asked for it uses its parts. */
  static final class Named {
    final String name;
    final Kind kind;
    private final Map<Part, Value> parts = new EnumMap<>(Part.class);
    private boolean asked;
    private long askedNanos;
    private boolean markedUnasked;

    private Named(String name, Kind kind) {
      this.name = name;
      this.kind = kind;
    }

    @Nullable Value part(Part part) {
      return parts.get(part);
    }

    boolean hasOutcome() {
      return parts.containsKey(Part.OUTPUT) || parts.containsKey(Part.FAILURE);
    }
  }

  private final Attempt attempt;
  private final Claim claim;
  private final CheckpointLedger ledger;
  private final Map<String, Named> names = new HashMap<>();

  /** Failures that this run has been given, and that a replay would still try again. */
  private final List<Named> thrown = new ArrayList<>(0);

  private @Nullable Entry input;
  private @Nullable Checkpoint unsavedInput;

  private volatile CompletableFuture<?> inputSaved = CompletableFuture.completedFuture(null);
  private volatile CompletableFuture<?> passed = CompletableFuture.completedFuture(null);
  private int signals;
  private long bytes;

  FunctionRecord(Attempt attempt, Checkpoints checkpoints) throws Exception {
    this.attempt = attempt;
    this.claim = attempt.claim();
    this.ledger = checkpoints.lendLedger();
    for (Entry entry : claim.rerun() ? read(null) : List.<Entry>of()) {
      bytes += entry.value().bytes().length;
      if (entry.role().kind() == Kind.INPUT) {
        input = entry;
      } else {
        Named named = names.get(entry.name());
        named = named == null ? add(entry.name(), entry.role().kind()) : named;
        named.parts.put(entry.role().part(), entry.value());
        named.markedUnasked |= entry.unasked();
      }
    }
  }

  /** Under the name of the route's step that took it. */
  @Nullable Entry input() {
    return input;
  }

  /**
   * Records the input, and gives the recorded one. That may be an earlier attempt's, which was
   * saved late.
   */
  Value keepInput(String step, Value value) throws Exception {
    Role role = new Role(Kind.INPUT, Part.OUTPUT);
    Checkpoint checkpoint = new Checkpoint(claim, id("", Part.OUTPUT), step, value, role);
    bytes += value.bytes().length;
    if (claim.rerun()) {
      return save(checkpoint).value();
    }
    // Nobody else can have saved one, so it need not hold up the first step.
    unsavedInput = checkpoint;
    return value;
  }

  /** Uses up a name for this run. */
  synchronized Named ask(String name, Kind kind) {
    if (name.isEmpty() || name.length() > MAX_NAME_CHARS || CONTROL.matcher(name).find()) {
      throw new Misuse(
          "'%s' cannot name a %s: use 1 to 200 characters on one line"
              .formatted(Texts.oneLine(Texts.error(name)), kind.word()));
    }
    Named named = names.get(name);
    if (named == null) {
      if (names.size() >= MAX_NAMES) {
        throw tooLarge("10,000 names");
      } else if (kind == Kind.SIGNAL && signals >= MAX_SIGNALS) {
        throw tooLarge("1,000 signals");
      }
      named = add(name, kind);
    } else if (named.asked) {
      throw new Misuse(
          "the name '%s' is used twice in one run; number it, as in \"%<s-\" + i".formatted(name));
    }
    checkKind(named, named.kind, kind);
    named.asked = true;
    named.askedNanos = System.nanoTime();
    return named;
  }

  /** The same at every run. That of the output is also the name's idempotency key. */
  UUID id(String name, Part part) {
    int count =
        switch (part) {
          case OUTPUT, FAILURE -> 0;
          case BEGUN -> 1;
          case TRIED -> 2;
          case PASSED -> 3;
        };
    return Checkpoints.idOf(claim, name, count);
  }

  /** Saves what must be on record before the function begins anything new. */
  void beforeNewCall(Kind next) throws Exception {
    synchronized (this) {
      checkSize(0);
      if (unsavedInput != null) {
        inputSaved = ledger.save(unsavedInput);
        unsavedInput = null;
      }
    }
    passFailures();
    // A step's own save comes after it anyway.
    if (next != Kind.STEP) {
      attempt.clock().await(inputSaved);
    }
  }

  /** The function goes on, or has returned, so it has got past every failure that it was given. */
  void passFailures() throws Exception {
    synchronized (this) {
      for (Named failed : thrown) {
        Checkpoint mark = checkpoint(failed, Part.PASSED, new Value(new byte[0], false));
        passed = CompletableFuture.allOf(passed, ledger.save(mark));
      }
      thrown.clear();
    }
    attempt.clock().await(passed);
  }

  Checkpoint checkpoint(Named named, Part part, Value value) {
    return new Checkpoint(
        claim,
        id(named.name, part),
        named.name,
        value,
        new Role(named.kind, part),
        null,
        Duration.ofNanos(System.nanoTime() - named.askedNanos));
  }

  /**
   * Afterwards {@code named} has the recorded value, which is another attempt's if that came first.
   */
  void save(Named named, Part part, Value value) throws Exception {
    take(named, save(checkpoint(named, part, value)));
  }

  /** The same for a message. */
  void save(Named named, Part part, String message) throws Exception {
    save(named, part, new Value(Texts.error(message).getBytes(UTF_8), false));
  }

  /** For an output that has been saved together with the end of its call. */
  void noteSaved(Named named, Value output) throws Exception {
    if (!claim.rerun()) {
      take(named, new Entry(named.name, new Role(named.kind, Part.OUTPUT), output, false));
    } else if (!reread(named, Part.OUTPUT)) {
      save(named, Part.OUTPUT, output);
    }
  }

  /** Takes a part as the ledger has it now, and says whether it has. */
  boolean reread(Named named, Part part) throws Exception {
    List<Entry> found = read(id(named.name, part));
    found.forEach(entry -> take(named, entry));
    return !found.isEmpty();
  }

  /** Gives the name's output and frees its memory, or throws its recorded failure. */
  synchronized Value outcome(Named named) {
    Value output = named.parts.remove(Part.OUTPUT);
    if (output != null) {
      return output;
    } else if (named.part(Part.PASSED) == null) {
      thrown.add(named);
    }
    String message = new String(Objects.requireNonNull(named.part(Part.FAILURE)).bytes(), UTF_8);
    PermanentFailure failure =
        named.kind == Kind.SIGNAL ? new WaitTimedOut(message) : new PermanentFailure(message);
    attempt.steps().threw(named.name, failure);
    throw failure;
  }

  /** At the end of the run. A name that is no longer asked for may be a step that was renamed. */
  void markUnasked() throws Exception {
    List<String> unasked;
    synchronized (this) {
      if (names.values().stream().allMatch(named -> named.asked != named.markedUnasked)) {
        return;
      }
      unasked =
          names.values().stream().filter(named -> !named.asked).map(named -> named.name).toList();
    }
    attempt.clock().waiting(Executors.callable(() -> ledger.markUnasked(claim, unasked)));
  }

  /** The step that failed an earlier attempt has now ended otherwise. */
  void forgetFailures() throws Exception {
    if (attempt.failures() > 0) {
      attempt.clock().waiting(Executors.callable(() -> ledger.forgetFailures(claim)));
      attempt.forgetFailures();
    }
  }

  synchronized void checkSize(long more) {
    if (bytes + more > MAX_BYTES) {
      throw tooLarge("64 MiB");
    }
  }

  private Named add(String name, Kind kind) {
    Named named = new Named(name, kind);
    names.put(name, named);
    signals += kind == Kind.SIGNAL ? 1 : 0;
    return named;
  }

  private synchronized void take(Named named, Entry entry) {
    checkKind(named, entry.role().kind(), named.kind);
    named.parts.put(entry.role().part(), entry.value());
    bytes += entry.value().bytes().length;
  }

  private Entry save(Checkpoint checkpoint) throws Exception {
    Saved saved = attempt.clock().await(ledger.save(checkpoint));
    attempt.clock().await(inputSaved);
    if (saved == Saved.LATE) {
      // Another worker may have the job, and would pay for the next steps too.
      throw new SentBack("the job was cancelled, or its claim had lapsed");
    } else if (saved == Saved.FIRST || !claim.rerun()) {
      return new Entry(
          checkpoint.step(), Objects.requireNonNull(checkpoint.role()), checkpoint.value(), false);
    }
    return read(checkpoint.callId()).stream()
        .findFirst()
        .orElseThrow(() -> new SentBack("the job was replayed fresh, or erased"));
  }

  private List<Entry> read(@Nullable UUID only) throws Exception {
    try (ReplyRoom room = new ReplyRoom(attempt.replies(), "function's record")) {
      Entries found =
          room.read(
              FIRST_READ,
              most -> ledger.record(claim, only, most),
              answer -> answer.all() == null ? answer.size() : 0);
      List<Entry> all = Objects.requireNonNull(found.all());
      if (found.size() > FIRST_READ) {
        for (Entry entry : all) {
          room.growToParse(entry.value().bytes());
        }
      }
      return all;
    }
  }

  private static void checkKind(Named named, Kind recorded, Kind asked) {
    if (recorded != asked) {
      throw new Misuse(
          "'%s' is on record as a %s, and is now a %s; give it another name, or replay the job with --fresh"
              .formatted(named.name, recorded.word(), asked.word()));
    }
  }

  private static Misuse tooLarge(String limit) {
    return new Misuse(
        "a function can have at most %s on record; hand parts of the work to other jobs with map or submit"
            .formatted(limit));
  }
}
