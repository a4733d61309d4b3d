package io.waybill.ledger.tokens;

import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Bearer tokens, known here only by the hashes of their secrets. */
public final class Tokens {
  private static final Sql CREATE = Sql.of(Tokens.class, "create-token");
  private static final Sql FIND = Sql.of(Tokens.class, "find-token");
  private static final Sql SEAL = Sql.of(Tokens.class, "find-seal");
  private static final Sql LOCK = Sql.of(Tokens.class, "lock-token");
  private static final Sql ALL = Sql.of(Tokens.class, "tokens");
  private static final Sql REVOKE = Sql.of(Tokens.class, "revoke-token");
  private static final Sql SIGN_IN = Sql.of(Tokens.class, "sign-in");
  private static final Sql SIGN_OUT = Sql.of(Tokens.class, "sign-out");

  /**
   * What a secret is good for.
   *
   * @param kind {@code api}, or the console's {@code link} or {@code session}
   * @param queues names, or {@code *} for every queue
   * @param models the NAMEs that its functions may call, or {@code *} for all
   * @param tenant the only one whose jobs it can submit, see and change; null for all
   */
  public record Token(
      String name,
      String kind,
      List<String> queues,
      List<String> rights,
      List<String> models,
      @Nullable String tenant,
      Instant createdAt,
      String createdBy,
      @Nullable Instant expiresAt,
      @Nullable Instant revokedAt) {}

  private final Ledger ledger;

  public Tokens(Ledger ledger) {
    this.ledger = ledger;
  }

  /** An API token, or with a {@code life} a link. Empty if a live API token has the name. */
  public Optional<Token> create(
      byte[] hash,
      String name,
      List<String> queues,
      List<String> rights,
      List<String> models,
      @Nullable String tenant,
      @Nullable Duration life,
      String actor) {
    return one(
        CREATE,
        new Parameters()
            .with("hash", hash)
            .with("name", name)
            .with("kind", life == null ? "api" : "link")
            .texts("queues", queues, queue -> queue)
            .texts("rights", rights, right -> right)
            .texts("models", models, model -> model)
            .with("tenant", Objects.toString(tenant, ""))
            .with("life", life == null ? 0 : life.toMillis())
            .with("actor", actor));
  }

  /** The live API token or session with this hash. */
  public Optional<Token> find(byte[] hash) {
    return one(FIND, new Parameters().with("hash", hash));
  }

  /** A secret that belongs to an API token, and that its bearer does not know. */
  public String seal(byte[] hash) {
    return ledger.query(SEAL, new Parameters().with("hash", hash)).get(0).text("seal");
  }

  /** Keeps tokens of this name from being revoked until this thread's transaction ends. */
  public void lock(String name) {
    ledger.query(LOCK, new Parameters().with("name", name));
  }

  public List<Token> all() {
    return Row.allAs(Token.class, ledger.query(ALL, new Parameters()));
  }

  /** False if no live token has the name. */
  public boolean revoke(String name) {
    return !ledger.query(REVOKE, new Parameters().with("name", name)).isEmpty();
  }

  /** Turns a link into a session. Empty if the link is unknown, used or too old. */
  public Optional<Token> signIn(byte[] link, byte[] session, Duration life) {
    return one(
        SIGN_IN,
        new Parameters().with("link", link).with("session", session).with("life", life.toMillis()));
  }

  public void signOut(byte[] session) {
    ledger.query(SIGN_OUT, new Parameters().with("hash", session));
  }

  private Optional<Token> one(Sql sql, Parameters parameters) {
    return ledger.query(sql, parameters).stream().findFirst().map(row -> row.as(Token.class));
  }
}
