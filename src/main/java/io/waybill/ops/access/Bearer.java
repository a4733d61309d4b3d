package io.waybill.ops.access;

import io.waybill.ledger.tokens.Tokens;
import io.waybill.ledger.tokens.Tokens.Token;

/** Someone who has just shown the secret of a live token. */
public final class Bearer {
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

  /** The name for a job's timeline. */
  public String actor() {
    return token.kind().equals("api") ? actor(token.name()) : token.name();
  }

  public boolean has(Right right) {
    return token.rights().contains(right.toString());
  }

  public boolean reaches(String queue) {
    return token.queues().contains(EVERY_QUEUE) || token.queues().contains(queue);
  }

  /** Refuses a token that has ended since it was shown. */
  public void checkAgain() {
    if (tokens.find(hash).isEmpty()) {
      throw invalid();
    }
  }

  /** The same inside a transaction, whose jobs a revoke is then sure to see. */
  public void hold() {
    tokens.hold(token.name());
    checkAgain();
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
