package io.waybill.job;

/**
 * How fast to call a server whose limits nobody has set, from what all workers have seen of it.
 * Rates are per second, and 0 where nothing is known.
 *
 * @param recent a count of calls that fades in about ten seconds
 * @param answered whether a call has got through in the last minute
 * @param statedRequests from the server's headers, whose limits are taken to be for a minute
 * @param countedRate what the server had admitted when it last refused a call
 * @param restartRate where the calls start again after that refusal
 * @param secondsSince since that refusal, or else since the first stated limit
 * @param limited whether it has ever refused a call for its rate
 */
public record Pace(
    double recent,
    boolean answered,
    double statedRequests,
    double statedTokens,
    double countedRate,
    double restartRate,
    double secondsSince,
    long callsSince,
    boolean limited) {
  public static final Pace UNKNOWN = new Pace(0, false, 0, 0, 0, 0, 0, 0, false);

  /** So many calls go out together after a rest. */
  public static final int FIRST_CALLS = 4;

  private static final double NONE = Double.POSITIVE_INFINITY;

  /** Calls reach the server less evenly than they leave. */
  private static final double SHARE = 0.96;

  /** Fewer calls than this say nothing of a limit. */
  private static final int FEWEST_COUNTED = 3;

  /** A lone refusal may be no limit at all, and a low rate learned from it would last for long. */
  private static final int FEWEST_AT_FIRST = 60;

  /** At so many times the counted rate, the next refusal is a first one again. */
  private static final int OUTGROWN = 8;

  /**
   * A short 429, and the calls that the server had admitted in the time before it.
   *
   * @param waited how long the server turns calls away, as far as is known
   */
  public record Refusal(double waited, long inSecond, long inTenSeconds, long inMinute) {}

  /**
   * The least gap once the first calls are out. The rate doubles every half second of use, so that
   * a burst meets few refusals, and three times as slowly while the server has yet to answer.
   */
  public double rampGap() {
    return 1 / (answered ? 4 + 1.4 * recent : 2 + 0.5 * recent);
  }

  /** The seconds between two calls. */
  public double requestGap() {
    double counted =
        countedRate == 0
            ? NONE
            : Math.min(restartRate * Math.pow(2, secondsSince / 3), countedRate * growth());
    // A full bucket explains twice the stated limit. Beyond that, it is not one for a minute.
    boolean understated = limited && countedRate > 3 * statedRequests;
    return 1 / Math.min(counted, understated ? NONE : stated(statedRequests));
  }

  /** Without what 429s have taught. */
  public Pace uncounted() {
    return new Pace(
        recent, answered, statedRequests, statedTokens, 0, 0, secondsSince, callsSince, limited);
  }

  /** The seconds that one token takes. */
  public double tokenGap() {
    return 1 / stated(statedTokens);
  }

  /** A window is at least as long as the wait for it, and no shorter one shows a lower rate. */
  public Pace after(Refusal refusal) {
    double admitted = refusal.inMinute() / 60.0;
    if (refusal.waited() <= 10) {
      admitted = Math.max(admitted, refusal.inTenSeconds() / 10.0);
    }
    if (refusal.waited() <= 1) {
      admitted = Math.max(admitted, (double) refusal.inSecond());
    }
    double counted = refusal.inMinute() < FEWEST_COUNTED ? countedRate : admitted;
    if (refusal.inMinute() < FEWEST_AT_FIRST && (!limited || growth() > OUTGROWN)) {
      counted = 0;
    } else if (refusal.inMinute() < FEWEST_AT_FIRST && counted > 0.7 * statedRequests) {
      // A worker's first calls leave late, so an early count can be a few short.
      counted = Math.max(counted, statedRequests);
    }
    // A count that holds a burst is too high, and refusals that follow closely must bring it down.
    // One that the last second bears out was met by chance, and its wait is penalty enough.
    boolean borneOut = refusal.waited() >= 1 && refusal.inSecond() >= counted;
    double restart =
        countedRate == 0 || secondsSince > 5
            ? counted
            : Math.max(counted / 100, (borneOut ? 0.9 : 0.5) / requestGap());
    return new Pace(recent, answered, statedRequests, statedTokens, counted, restart, 0, 0, true);
  }

  /** A stated limit is only a hint until the server has enforced it. */
  private double stated(double rate) {
    return rate == 0 ? NONE : rate * (limited ? SHARE : growth());
  }

  /** Slow near the known rate, and fast once it has long held, in case that was no real limit. */
  private double growth() {
    double time = Math.min(secondsSince / 62, callsSince / 110.0);
    return SHARE * Math.pow(2, Math.min(Math.pow(time, 6), 100));
  }
}
