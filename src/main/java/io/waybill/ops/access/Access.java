package io.waybill.ops.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.waybill.job.Conflict;
import io.waybill.job.Limits;
import io.waybill.job.payload.Content;
import io.waybill.ledger.control.Interventions;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.queues.Queues;
import io.waybill.ledger.reports.Listings;
import io.waybill.ledger.reports.Listings.Page;
import io.waybill.ledger.tokens.Tokens;
import io.waybill.ledger.tokens.Tokens.Token;
import io.waybill.runtime.text.BadInput;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The part of {@link Operations} that gives and takes away rights. */
public final class Access {
  public static final Duration LINK_LIFE = Duration.ofMinutes(10);
  private static final Duration SESSION_LIFE = Duration.ofHours(12);
  private static final Pattern NAME = Pattern.compile("\\w[\\w.-]{0,63}");
  private static final SecureRandom RANDOM = new SecureRandom();

  /** A new token, with the only copy of its secret. */
  public record Issued(String token, @JsonUnwrapped Token grant) {
    @Override
    public String toString() {
      return grant.toString();
    }
  }

  /** {@code changed} is false if the token had been revoked before. */
  public record Revoked(String name, boolean changed, long cancelled) {}

  private final Ledger ledger;
  private final Tokens tokens;

  public Access(Ledger ledger) {
    this.ledger = ledger;
    this.tokens = new Tokens(ledger);
  }

  /**
   * {@code queues} need not be known yet; {@code *} stands for all. With a {@code tenant}, the
   * token is confined to that tenant's jobs. {@code models} are for the right to work.
   */
  public Issued create(
      String name,
      List<String> queues,
      Collection<Right> rights,
      List<String> models,
      @Nullable String tenant,
      String actor) {
    Optional.ofNullable(tenant).ifPresent(Limits::checkTenant);
    if (!NAME.matcher(name).matches()) {
      throw new BadInput(
          "'" + name + "' cannot name a token: use up to 64 letters, digits and _ . -");
    } else if (queues.isEmpty() || rights.isEmpty()) {
      throw new BadInput("a token needs at least one queue and one right");
    }
    List<String> callable = callable(models, rights.contains(Right.WORK), tenant);
    List<String> scope =
        queues.stream()
            .map(String::strip)
            .map(queue -> queue.equals(Bearer.EVERY_QUEUE) ? queue : Limits.checkQueue(queue))
            .distinct()
            .toList();
    String secret = newSecret();
    return tokens
        .create(hash(secret), name, scope, words(rights), callable, tenant, null, actor)
        .map(token -> new Issued(secret, token))
        .orElseThrow(
            () ->
                new Conflict(
                    "there is a token called " + name + "; revoke it, or choose another name"));
  }

  public List<Token> list() {
    return tokens.all();
  }

  /** With {@code cancelJobs}, also cancels the unfinished jobs submitted under that name. */
  public Revoked revoke(String name, boolean cancelJobs, String actor) {
    if (list().stream().noneMatch(token -> token.name().equals(name))) {
      throw new BadInput("there is no token '" + name + "'; `waybill token list` shows them");
    }
    boolean changed = tokens.revoke(name);
    return new Revoked(name, changed, cancelJobs ? cancelJobsOf(Bearer.actor(name), actor) : 0);
  }

  /** Asks the ledger every time, so that a revoke holds at once on every worker. */
  public Bearer identify(String secret) {
    return new Bearer(tokens, hash(secret));
  }

  /** A secret that signs {@code user} in to the console, once and soon. */
  public Issued link(String user, String actor) {
    String secret = newSecret();
    List<String> rights = words(List.of(Right.READ, Right.OPERATE, Right.SIGNAL));
    return new Issued(
        secret,
        tokens
            .create(
                hash(secret),
                "console:" + user,
                List.of(Bearer.EVERY_QUEUE),
                rights,
                List.of(),
                null,
                LINK_LIFE,
                actor)
            .orElseThrow());
  }

  /** Trades a link's secret for a session's. */
  public Issued signIn(String link) {
    String secret = newSecret();
    return tokens
        .signIn(hash(link), hash(secret), SESSION_LIFE)
        .map(session -> new Issued(secret, session))
        .orElseThrow(() -> new InvalidToken("the link has been used, or has expired"));
  }

  /** Ends a session of the console. An API token stays as it is. */
  public void signOut(String session) {
    tokens.signOut(hash(session));
  }

  private long cancelJobsOf(String submitter, String actor) {
    long cancelled = 0;
    for (Queues.Queue queue : new Queues(ledger).all()) {
      for (Long after = 0L; after != null; ) {
        Page<String> ids = new Listings(ledger).unfinishedOf(submitter, queue.name(), after);
        cancelled += new Interventions(ledger).cancel(queue.name(), ids.items(), actor).size();
        after = ids.next();
      }
    }
    return cancelled;
  }

  private static List<String> callable(
      List<String> models, boolean works, @Nullable String tenant) {
    if (works && tenant != null) {
      throw new BadInput("work cannot go with --tenant, since a function gets every tenant's jobs");
    } else if (!works && !models.isEmpty()) {
      throw new BadInput("--model is for a token with the right work");
    }
    List<String> names = models.stream().map(String::strip).distinct().toList();
    for (String name : names) {
      if (!name.equals("*") && !NAME.matcher(name).matches()) {
        throw new BadInput("'" + name + "' is no NAME of the settings waybill.model.NAME.*");
      }
    }
    return works && names.isEmpty() ? List.of("default") : names;
  }

  private static List<String> words(Collection<Right> rights) {
    return rights.stream().distinct().sorted().map(Right::toString).toList();
  }

  private static String newSecret() {
    byte[] random = new byte[32];
    RANDOM.nextBytes(random);
    return "wb_" + HexFormat.of().formatHex(random);
  }

  /** A plain digest will do: no one can guess 256 random bits, however fast the hash. */
  private static byte[] hash(String secret) {
    return Content.digest(secret.getBytes(UTF_8));
  }
}
