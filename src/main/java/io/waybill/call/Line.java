package io.waybill.call;

import io.waybill.job.Priority;
import io.waybill.runtime.TwoToOne;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Steps that each wait for a yes or a no. Any thread may join; one thread answers. */
final class Line<T> {
  /** A probe has no waiter. */
  record Place<T>(@Nullable Waiter waiter, T item, long nanos, CompletableFuture<Boolean> answer) {
    /** Throws whatever the wait was ended with. */
    boolean await() throws InterruptedException {
      try {
        return answer.get();
      } catch (ExecutionException e) {
        throw (RuntimeException) e.getCause();
      } catch (InterruptedException e) {
        answer.cancel(false);
        throw e;
      }
    }

    boolean isUrgent() {
      return waiter != null && waiter.attempt().claim().kin().priority() == Priority.HIGH;
    }

    boolean isOpen() {
      return !answer.isDone();
    }
  }

  private final Deque<Place<T>> urgent = new ConcurrentLinkedDeque<>();
  private final Deque<Place<T>> usual = new ConcurrentLinkedDeque<>();
  private int streak;

  Place<T> join(@Nullable Waiter waiter, T item, boolean first) {
    Place<T> place = new Place<>(waiter, item, System.nanoTime(), new CompletableFuture<>());
    Deque<Place<T>> places = place.isUrgent() ? urgent : usual;
    if (first) {
      places.addFirst(place);
    } else {
      places.addLast(place);
    }
    return place;
  }

  /** Those with no answer yet, the urgent ones first. */
  Stream<Place<T>> open() {
    return Stream.concat(urgent.stream(), usual.stream()).filter(Place::isOpen);
  }

  /** Up to so many, in the order in which they should be served. */
  List<Place<T>> next(int most) {
    TwoToOne<Place<T>> line = new TwoToOne<>(streak);
    for (Deque<Place<T>> places : List.of(urgent, usual)) {
      places.stream()
          .filter(Place::isOpen)
          .limit(most)
          .forEach(place -> line.add(place, place.isUrgent()));
    }
    List<Place<T>> next = new ArrayList<>();
    for (Place<T> head; next.size() < most && (head = line.peek()) != null; line.remove()) {
      next.add(head);
    }
    return next;
  }

  void noteServed(Place<T> place) {
    streak = place.isUrgent() && !usual.isEmpty() ? streak + 1 : 0;
  }

  Optional<Place<T>> first() {
    return open().findFirst();
  }

  boolean isEmpty() {
    return first().isEmpty();
  }

  /** Forgets those at the front that have their answer. */
  void advance() {
    for (Deque<Place<T>> places : List.of(urgent, usual)) {
      for (Place<T> head; (head = places.peekFirst()) != null && !head.isOpen(); ) {
        places.removeFirstOccurrence(head);
      }
    }
  }

  /** Forgets all that have their answer, which takes a walk along the whole line. */
  void sweep() {
    List.of(urgent, usual).forEach(places -> places.removeIf(place -> !place.isOpen()));
  }
}
