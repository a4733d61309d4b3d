package io.waybill.ledger.calls;

/**
 * What the ledger knows that bears on a failed call, that call included.
 *
 * @param paused whether refusals have paused the target
 * @param failures since a call last got through, how many have failed that are not known to fail
 * @param maybeDown whether a whole row of those, or a probe, has failed since the latest call that
 *     got through began
 * @param quietMillis since a call last got through
 * @param call what came of the same call at its earlier sendings
 */
public record Evidence(
    boolean paused, int failures, boolean maybeDown, long quietMillis, History call, Lanes lanes) {
  /** So many failures in a row are no job's fault. */
  public static final int IN_A_ROW = 8;

  /**
   * A call's failures since its job was submitted or replayed.
   *
   * @param refusals all of them, up to twenty
   * @param alike those with the latest one's status. This count begins again when an outage ends,
   *     and when any call that was refused with that status gets through after all
   * @param throughSince whether a call that started after the first of those has got through
   * @param answeredSince whether any reply has come during the last three of those
   * @param blamed whether one of those was found to be the job's own
   * @param outlivedOutage whether the latest one was still out when an outage ended
   */
  public record History(
      int refusals,
      int alike,
      boolean throughSince,
      boolean answeredSince,
      boolean blamed,
      boolean outlivedOutage) {}

  /**
   * Who has met 429s.
   *
   * @param laneKnown whether the call's lane has met another in the last hour
   * @param laneLimitedMillis for how long none of that lane's calls has got through
   * @param answeredCalls how many of the latest calls that got through are looked at
   * @param answeredToLimited how many of those were of this lane, or of one that has met a 429
   * @param everSlowed whether 429s have ever lowered the learned rate
   * @param recoveredSinceSlowed whether a call that had a 429 has got through since they last did
   */
  public record Lanes(
      boolean laneKnown,
      long laneLimitedMillis,
      boolean otherLaneKnown,
      int answeredCalls,
      long answeredToLimited,
      boolean everSlowed,
      boolean recoveredSinceSlowed) {}
}
