package io.waybill.ops.access;

import io.waybill.ledger.reports.Listings.JobSummary;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Takes out of Waybill's own messages what they say of queues that their reader lacks. */
public final class OtherQueues {
  private static final String QUEUE = "\\w(?:[\\w.:-]*\\w)?[.-]*";

  /** The child's own error may follow. A message can be cut short anywhere. */
  private static final Pattern CHILD =
      Pattern.compile("its child '[^']*(?:' in (\\S+) is (\\w+))?");

  private static final Pattern NAMED =
      Pattern.compile("(waybill-map:|^parent:|\\bchild(?:ren)? in )(" + QUEUE + ")");
  private static final Pattern KNOWN = Pattern.compile(" \\(known: [^)]*\\)?|; known queues: .*");

  private OtherQueues() {}

  public static @Nullable String hide(Reach reach, @Nullable String text) {
    return text == null || reach.isEveryQueue() ? text : hide(reach.queues(), text);
  }

  public static JobSummary hide(Reach reach, JobSummary job) {
    return job.withError(hide(reach, job.error()));
  }

  public static String hide(Predicate<String> seen, String text) {
    String shown = text;
    for (Matcher child = CHILD.matcher(text); child.find(); ) {
      if (child.group(1) == null || !seen.test(child.group(1))) {
        shown =
            text.substring(0, child.start())
                + "one of its children is "
                + Objects.toString(child.group(2), "not done");
        break;
      }
    }
    return NAMED
        .matcher(KNOWN.matcher(shown).replaceAll(""))
        .replaceAll(name -> seen.test(name.group(2)) ? "$0" : "$1(another queue)");
  }
}
