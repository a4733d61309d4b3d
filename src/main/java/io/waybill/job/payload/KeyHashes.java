package io.waybill.job.payload;

import java.util.Arrays;

/** Tells, in four bytes a key, whether any object of a JSON value may have the same key twice. */
final class KeyHashes {
  /** For each open object, where the hashes of the one around it begin, and then its own. */
  private int[] stack = new int[32];

  private int size;
  private int first;
  private boolean mayRepeat;

  void open() {
    push(first);
    first = size;
  }

  void add(String key) {
    push(key.hashCode());
  }

  void close() {
    Arrays.sort(stack, first, size);
    for (int i = first + 1; i < size; i++) {
      mayRepeat |= stack[i] == stack[i - 1];
    }
    size = first - 1;
    first = stack[size];
  }

  boolean mayRepeat() {
    return mayRepeat;
  }

  private void push(int value) {
    if (size == stack.length) {
      stack = Arrays.copyOf(stack, 2 * size);
    }
    stack[size++] = value;
  }
}
