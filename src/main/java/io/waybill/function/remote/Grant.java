package io.waybill.function.remote;

import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * What a connection's token allows.
 *
 * @param models NAMEs, or {@code *} for all
 * @param seal a secret of the token's that its bearer does not know
 * @param isRevoked asks the ledger
 */
public record Grant(
    String token,
    Predicate<String> queues,
    List<String> models,
    String seal,
    BooleanSupplier isRevoked) {

  /** Returns {@code queue}, or refuses it. */
  String checkQueue(String queue) {
    if (!queues.test(queue)) {
      throw new BadInput(
          "the token %s is not for the queue '%s'; make one with --queue"
              .formatted(token, Texts.error(queue)));
    }
    return queue;
  }

  void checkModel(String name) {
    if (!models.contains("*") && !models.contains(name)) {
      throw new BadInput(
          "the token %s may not call the model '%s'; make one with --model"
              .formatted(token, Texts.error(name)));
    }
  }

  @Override
  public String toString() {
    return token;
  }
}
