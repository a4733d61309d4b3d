package io.waybill.karaf;

import io.waybill.api.Job;
import io.waybill.api.JobFunction;
import io.waybill.function.WrappedFunction;
import io.waybill.runtime.Proxies;
import java.util.concurrent.Callable;

/** Another bundle's function. */
record BorrowedFunction<I, O>(JobFunction<I, O> wrapped, Loan loan)
    implements WrappedFunction<I, O> {
  @Override
  public O run(Job job, I input) throws Exception {
    return loan.call(() -> wrapped.run(withStepsOnLoan(job), input));
  }

  /**
   * A step's failure ends the attempt before the function sees it, so each step needs the guard.
   */
  private Job withStepsOnLoan(Job job) {
    return Proxies.of(
        Job.class,
        (proxy, method, arguments) -> {
          if (method.getName().equals("step")) {
            int last = arguments.length - 1;
            arguments[last] = onLoan(method.getParameterTypes()[last], arguments[last]);
          }
          return Proxies.forward(job, method, arguments);
        });
  }

  /**
   * Each overload is wrapped here, and not left to {@link Job}'s default methods, since {@code
   * invokeDefault} keeps this bundle loaded.
   */
  private Object onLoan(Class<?> type, Object code) {
    if (type == Job.Action.class) {
      return (Job.Action)
          () ->
              loan.call(
                  () -> {
                    ((Job.Action) code).run();
                    return true;
                  });
    } else if (type == Callable.class) {
      return (Callable<?>) () -> loan.call((Callable<?>) code);
    }
    return (Job.KeyedStep<?>) key -> loan.call(() -> ((Job.KeyedStep<?>) code).run(key));
  }
}
