package io.waybill.runtime;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A line in which urgent items go first, but at most twice in a row while another waits. Not
 * thread-safe.
 */
public final class TwoToOne<T> {
  private final Deque<T> urgent = new ArrayDeque<>();
  private final Deque<T> usual = new ArrayDeque<>();
  private int streak;

  public TwoToOne() {
    this(0);
  }

  /** For a line that has just served so many urgent items in a row. */
  public TwoToOne(int streak) {
    this.streak = streak;
  }

  public void add(T item, boolean isUrgent) {
    (isUrgent ? urgent : usual).add(item);
  }

  public @Nullable T peek() {
    return next().peek();
  }

  /** Takes what {@link #peek} gives. */
  public void remove() {
    Deque<T> line = next();
    streak = line == urgent && !usual.isEmpty() ? streak + 1 : 0;
    line.remove();
  }

  public void removeIf(Predicate<T> gone) {
    urgent.removeIf(gone);
    usual.removeIf(gone);
  }

  public int size() {
    return urgent.size() + usual.size();
  }

  private Deque<T> next() {
    return usual.isEmpty() || (!urgent.isEmpty() && streak < 2) ? urgent : usual;
  }
}
