package io.waybill.ops.access;

import io.waybill.dispatch.Submitter;
import io.waybill.ledger.tokens.Tokens;
import io.waybill.ledger.tokens.Tokens.Token;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Someone who has just shown the secret of a live token. */
public final class Bearer implements Submitter.Sender {
  static final String EVERY_QUEUE = "*";

  private final Tokens tokens;
  private final byte[] hash;
  private final Token token;

  Bearer(Tokens tokens, byte[] hash) {
    this.tokens = tokens;
    this.hash = hash;
    this.token = tokens.find(hash).orElseThrow(Bearer::invalid);
  }

  public Token token() {
    return token;
  }

  @Override
  public String actor() {
    return token.kind().equals("api") ? actor(token.name()) : token.name();
  }

  public boolean has(Right right) {
    return token.rights().contains(right.toString());
  }

  public boolean reaches(String queue) {
    return token.queues().contains(EVERY_QUEUE) || token.queues().contains(queue);
  }

  public @Nullable String tenant() {
    return token.tenant();
  }

  public Reach reach() {
    return new Reach(this::reaches, tenant(), this::has);
  }

  public String seal() {
    return tokens.seal(hash);
  }

  /** Whether the token has ended since it was shown. */
  public boolean hasEnded() {
    return tokens.find(hash).isEmpty();
  }

  /** Refuses a token that has been revoked, or has expired, since it was shown. */
  public void checkAgain() {
    if (hasEnded()) {
      throw invalid();
    }
  }

  /** A revoke waits for the transaction, and so is sure to see its jobs. */
  @Override
  public Runnable fence() {
    return () -> {
      tokens.lock(token.name());
      checkAgain();
    };
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Bearer bearer && Arrays.equals(hash, bearer.hash);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(hash);
  }

  /** Ends a session of the console. An API token stays as it is. */
  public void signOut() {
    tokens.signOut(hash);
  }

  static String actor(String tokenName) {
    return "token:" + tokenName;
  }

  private static InvalidToken invalid() {
    return new InvalidToken("the token is unknown, revoked or expired");
  }
}
