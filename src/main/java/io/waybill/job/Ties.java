package io.waybill.job;

import io.waybill.runtime.text.BadInput;
import org.jspecify.annotations.Nullable;

/**
 * What a new job belongs to.
 *
 * @param then the queue that gets a job when the group has no unfinished one
 * @param parent the number of the job that waits for it, or 0
 * @param place its index among that job's children
 */
public record Ties(@Nullable String group, @Nullable String then, long parent, int place) {
  public static final Ties NONE = new Ties(null, null, 0, 0);

  public Ties {
    if (group != null) {
      Limits.checkGroup(group);
    } else if (then != null) {
      throw new BadInput("'then' is for the end of a group; name the group too");
    }
  }

  public static Ties of(@Nullable String group, @Nullable String then) {
    return new Ties(group, then, 0, 0);
  }

  public static Ties child(long parent, int place) {
    return new Ties(null, null, parent, place);
  }

  /** The job's id, for the one that its submitter gave. */
  public String id(String bare) {
    return group == null ? bare : group + "/" + Limits.checkId(bare);
  }
}
