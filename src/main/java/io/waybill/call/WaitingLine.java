package io.waybill.call;

import io.waybill.job.Priority;
import io.waybill.runtime.TwoToOne;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Steps that each wait for a yes or a no. Any thread may join; one thread answers. */
final class WaitingLine<T> {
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
      return waiter != null && waiter.attempt().claim().owners().priority() == Priority.HIGH;
    }

    boolean isOpen() {
      return !answer.isDone();
    }
  }

  private final TwoToOne<Place<T>> places = new TwoToOne<>();

  synchronized Place<T> join(@Nullable Waiter waiter, T item, boolean first) {
    Place<T> place = new Place<>(waiter, item, System.nanoTime(), new CompletableFuture<>());
    if (first) {
      places.addFirst(place, place.isUrgent());
    } else {
      places.add(place, place.isUrgent());
    }
    return place;
  }

  /** All that have no answer yet. */
  Stream<Place<T>> open() {
    return next(Integer.MAX_VALUE).stream();
  }

  /** Up to so many that have no answer yet, in the order in which they should be served. */
  synchronized List<Place<T>> next(int most) {
    return places.peek(most, Place::isOpen);
  }

  synchronized void noteServed(Place<T> place) {
    places.remove(place, place.isUrgent());
  }

  Optional<Place<T>> first() {
    return next(1).stream().findFirst();
  }

  boolean isEmpty() {
    return first().isEmpty();
  }

  /** Forgets all that have their answer, which takes a walk along the whole line. */
  synchronized void sweep() {
    places.removeIf(place -> !place.isOpen());
  }
}
