package example;

/** The step that does the work. It runs on many threads at once, and at least once for each job. */
public class Greeter {
  /** The job's payload. Other fields are ignored, and a payload that does not fit is not retried. */
  public record Person(String name) {
    public Person {
      if (name == null) {
        throw new IllegalArgumentException("name is missing");
      }
    }
  }

  /** The job's result. */
  public record Greeting(String text) {}

  public Greeting greet(Person person) {
    return new Greeting("Hello, " + person.name());
  }
}
