package io.waybill.runtime;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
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

  public void add(T item, boolean isUrgent) {
    (isUrgent ? urgent : usual).add(item);
  }

  /** Puts it before the others of its kind. */
  public void addFirst(T item, boolean isUrgent) {
    (isUrgent ? urgent : usual).addFirst(item);
  }

  /**
   * The first so many of the items that {@code counts}, in the order in which they would be taken.
   */
  public List<T> peek(int most, Predicate<T> counts) {
    TwoToOne<T> trial = new TwoToOne<>();
    trial.streak = streak;
    urgent.stream().filter(counts).limit(most).forEach(trial.urgent::add);
    usual.stream().filter(counts).limit(most).forEach(trial.usual::add);
    List<T> first = new ArrayList<>();
    for (T head; first.size() < most && (head = trial.peek()) != null; trial.remove()) {
      first.add(head);
    }
    return first;
  }

  public @Nullable T peek() {
    return next().peek();
  }

  /** Takes what {@link #peek} gives. */
  public void remove() {
    Deque<T> line = next();
    remove(line.element(), line == urgent);
  }

  /** Takes an item that is served, though it may not be the first. */
  public void remove(T item, boolean isUrgent) {
    streak = isUrgent && !usual.isEmpty() ? streak + 1 : 0;
    (isUrgent ? urgent : usual).removeFirstOccurrence(item);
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
