package io.waybill.job.submit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.job.Limits;
import io.waybill.job.Priority;
import io.waybill.job.payload.Content;
import io.waybill.runtime.text.BadInput;
import java.util.HexFormat;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a new job belongs to.
 *
 * @param then the queue that gets a job when the group has no unfinished one
 * @param confined whether the sender is the tenant itself, whose own the group must then be
 * @param parent the number of the job that waits for it, or 0. A child takes the rest from that job
 * @param place its index among that job's children
 */
public record Membership(
    @Nullable String group,
    @Nullable String then,
    @Nullable String tenant,
    boolean confined,
    Priority priority,
    long parent,
    int place) {
  private static final Pattern SCOPED = Pattern.compile("by-\\p{XDigit}{16}-");
  public static final Membership NONE = of(null, null, null, Priority.NORMAL);

  public Membership {
    if (group != null) {
      Limits.checkGroup(group);
    } else if (then != null) {
      throw new BadInput("'then' is for the end of a group; name the group too");
    }
    if (tenant != null) {
      Limits.checkTenant(tenant);
    }
  }

  public static Membership of(
      @Nullable String group, @Nullable String then, @Nullable String tenant, Priority priority) {
    return new Membership(group, then, tenant, false, priority, 0, 0);
  }

  public static Membership child(long parent, int place) {
    return new Membership(null, null, null, false, Priority.NORMAL, parent, place);
  }

  public Membership forTenant(String name) {
    return new Membership(group, then, name, confined, priority, parent, place);
  }

  /** For a sender who is that tenant, whatever it has asked for. */
  public Membership confinedTo(String name) {
    return new Membership(group, then, name, true, priority, parent, place);
  }

  /** The job's id, for the one that its submitter gave. */
  public String id(String bare) {
    // Or it could find out what another tenant has submitted, or take its ids beforehand.
    if (confined && SCOPED.matcher(bare).lookingAt() && !bare.startsWith(scoped(""))) {
      throw new BadInput("ids that start like that are made for other tenants; choose another");
    }
    return group == null ? bare : group + "/" + Limits.checkId(bare);
  }

  /** An id that nobody chose, such as one made of content, made different for each tenant. */
  public String scoped(String derived) {
    return tenant == null
        ? derived
        : "by-"
            + HexFormat.of().formatHex(Content.digest(tenant.getBytes(UTF_8)), 0, 8)
            + "-"
            + derived;
  }
}
