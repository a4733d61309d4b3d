package io.waybill.karaf;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.runtime.ObjectMethods;
import java.util.List;

/**
 * Java 17 remembers the last record whose {@code equals}, {@code hashCode} or {@code toString} it
 * linked, and so keeps that record's bundle loaded.
 */
final class JdkRecordCache {
  private JdkRecordCache() {}

  /** Links those methods for a class of the JDK's, which takes the record's place. */
  static void flush() {
    if (Runtime.version().feature() > 17) {
      return;
    }
    MethodHandle field = MethodHandles.identity(String.class);
    for (String method : List.of("equals", "hashCode", "toString")) {
      try {
        ObjectMethods.bootstrap(
            MethodHandles.lookup(), method, MethodHandle.class, String.class, "field", field);
      } catch (Throwable e) {
        throw new IllegalStateException("cannot link " + method, e);
      }
    }
  }
}
