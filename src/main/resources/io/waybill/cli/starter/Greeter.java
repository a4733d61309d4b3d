package example;

import io.waybill.api.PermanentFailure;
import java.util.Map;

/** The step that does the work. It runs on many threads at once, and at least once for each job. */
public class Greeter {
  public record Greeting(String text) {}

  public Greeting greet(Map<String, Object> job) {
    if (!(job.get("name") instanceof String name)) {
      // Any other exception would be retried.
      throw new PermanentFailure("the job has no \"name\"");
    }
    return new Greeting("Hello, " + name);
  }
}
