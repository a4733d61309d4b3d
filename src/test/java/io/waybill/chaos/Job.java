package io.waybill.chaos;

import io.waybill.chaos.Step.Trick;

/** A job whose call takes {@code millis}, and whose first {@code trickAttempts} misbehave. */
record Job(Queue queue, String id, long millis, Trick trick, int trickAttempts) {
  Job playing(Trick newTrick, int attempts) {
    return new Job(queue, id, millis, newTrick, attempts);
  }

  String json() {
    return "{\"id\":\"%s\",\"millis\":%s,\"trick\":\"%s\",\"trickAttempts\":%s}"
        .formatted(id, millis, trick, trickAttempts);
  }
}
