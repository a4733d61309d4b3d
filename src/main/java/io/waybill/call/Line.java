package io.waybill.call;

import java.util.Deque;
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

    boolean isOpen() {
      return !answer.isDone();
    }
  }

  private final Deque<Place<T>> places = new ConcurrentLinkedDeque<>();

  Place<T> join(@Nullable Waiter waiter, T item, boolean first) {
    Place<T> place = new Place<>(waiter, item, System.nanoTime(), new CompletableFuture<>());
    if (first) {
      places.addFirst(place);
    } else {
      places.addLast(place);
    }
    return place;
  }

  /** Those with no answer yet, in order. */
  Stream<Place<T>> open() {
    return places.stream().filter(Place::isOpen);
  }

  Optional<Place<T>> first() {
    return open().findFirst();
  }

  boolean isEmpty() {
    return first().isEmpty();
  }

  /** Forgets those at the front that have their answer. */
  void advance() {
    for (Place<T> head; (head = places.peekFirst()) != null && !head.isOpen(); ) {
      places.removeFirstOccurrence(head);
    }
  }

  /** Forgets all that have their answer, which takes a walk along the whole line. */
  void sweep() {
    places.removeIf(place -> !place.isOpen());
  }
}
