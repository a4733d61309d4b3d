package io.waybill.function;

import static io.waybill.function.Functions.function;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.api.Job;
import io.waybill.api.JobFunction;
import io.waybill.job.JobState;
import io.waybill.testkit.WaybillTestSupport;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.camel.builder.LambdaRouteBuilder;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.model.RouteDefinition;
import org.junit.jupiter.api.Test;

/** A function as a step of a route. */
public class PlaceTest extends WaybillTestSupport {
  private static final String CLASS = "waybill-function:" + Greets.class.getName();

  private final List<String> ran = new ArrayList<>();

  /** Its input. */
  public record Person(String name, int age) {}

  /** A function that is named by its class. */
  public static final class Greets implements JobFunction<List<Person>, String> {
    @Override
    public String run(Job job, List<Person> people) {
      return job.approved("go", null) + " " + people.get(0).name() + " " + job.headers();
    }
  }

  private static final class Echoes implements ProxyFunction {
    @Override
    public byte[] runElsewhere(ProxyJob job, byte[] input) {
      return input;
    }
  }

  @Override
  public boolean isUseRouteBuilder() {
    return false;
  }

  @Test
  void jobGoesOnAtTheFunctionWithItsExchange() throws Exception {
    routes(
        routes ->
            routes
                .from("waybill:work")
                .process(exchange -> ran.add("before"))
                .setVariable("kept", routes.constant("v"))
                .filter(routes.constant(true))
                .to(CLASS)
                .end()
                .transform(routes.simple("${body} ${variable.kept}")));
    queue("work").deliver("a", List.of(new Person("Ada", 36)), Map.of("h", 1));

    assertThat(queue("work").signal("a", "go", true).result()).isEqualTo("true Ada {h=1} v");
    assertThat(ran).containsExactly("before");
  }

  @Test
  void inputThatDoesNotFitIsDeadAsForATypedStep() throws Exception {
    routes(routes -> routes.from("waybill:work").to(CLASS));

    assertThat(queue("work").deliver("a", "[{\"name\": \"Ada\", \"age\": 1.5}]").error())
        .isEqualTo("the payload does not fit List<Person>: [0].age must be a whole number");
  }

  @Test
  void modelsReplyThatDoesNotFitIsAskedForAgainAndNotRecorded() throws Exception {
    routes(
        routes ->
            routes
                .from("waybill:work")
                .to("waybill-model:m")
                .to(function("f", Person.class, (job, person) -> person.age())));
    getMockEndpoint("mock:waybill-model:m")
        .whenExchangeReceived(1, call -> call.getMessage().setBody("sorry"));
    getMockEndpoint("mock:waybill-model:m")
        .whenExchangeReceived(2, call -> call.getMessage().setBody("{\"age\": 3}"));

    assertThat(queue("work").deliver("a", "7").error())
        .contains("the reply of model m does not fit");
    assertThat(queue("work").retry("a").result()).isEqualTo(3);
  }

  @Test
  void inputStandsAndTheRouteCannotCatchAFailedStep() throws Exception {
    routes(
        routes -> {
          routes.onException(Throwable.class).continued(true);
          routes
              .from("waybill:work")
              .transform(routes.simple("attempt ${header.CamelWaybillAttempt}"))
              .to(
                  function(
                      "f",
                      String.class,
                      (job, input) ->
                          job.step(
                              "s",
                              String.class,
                              () -> input.substring(job.attempt() == 1 ? -1 : 0))));
        });

    assertThat(queue("work").deliver("a", "7").state()).isEqualTo(JobState.PENDING);
    assertThat(queue("work").retry("a").result()).isEqualTo("attempt 1");
  }

  @Test
  void jobThatComesToAnotherBranchsFunctionIsDead() throws Exception {
    JobFunction<Object, Object> fails =
        (job, input) -> job.step("s", Object.class, () -> List.of().get(0));
    routes(
        routes ->
            routes
                .from("waybill:work")
                .choice()
                .when(routes.simple("${header.CamelWaybillAttempt} == 1"))
                .to(function("one", Object.class, fails))
                .otherwise()
                .to(function("two", Object.class, fails)));
    queue("work").deliver("a", "7");

    assertThat(queue("work").retry("a").error())
        .startsWith("it has run waybill-function:one, and has now come to waybill-function:two");
  }

  @Test
  void functionInAnotherProcessGetsItsInputAsJson() throws Exception {
    context.getRegistry().bind("echo", new Echoes());
    routes(routes -> routes.from("waybill:json").to("waybill-function:echo"));
    routes(routes -> routes.from("waybill:bytes?format=bytes").to("waybill-function:echo"));

    assertThat(queue("json").deliver("a", "{\"n\": [1]}").result())
        .isEqualTo(Map.of("n", List.of(1)));
    assertThat(queue("bytes").deliver("a", new byte[] {-1}).result()).isEqualTo("/w==");
  }

  @Test
  void twoFunctionsCannotShareAName() throws Exception {
    JobFunction<Object, String> pays = (job, input) -> "paid";
    context.getRegistry().bind("bean", JobFunction.of(Object.class, pays));
    routes(routes -> routes.from("waybill:a").to(function("f", Object.class, pays)));
    routes(routes -> routes.from("waybill:b").to(function("f", Object.class, pays)));

    assertRefused(
        "two different functions are named f",
        route -> route.to(function("f", Object.class, (job, input) -> "refunded")));
    assertRefused(
        "two different functions are named bean",
        route -> route.to(function("bean", Object.class, (job, input) -> "refunded")));

    // Those routes have been removed, as at a reload.
    routes(routes -> routes.from("waybill:a").to(function("f", Object.class, (job, in) -> "new")));
    assertThat(queue("a").deliver("x", "7").result()).isEqualTo("new");
  }

  @Test
  void mistakesFailTheStart() {
    JobFunction<Person, String> bare = (job, person) -> person.name();
    context.getRegistry().bind("bare", bare);
    context.getRegistry().bind("text", "no function");
    context.getRegistry().bind("typed", JobFunction.of(Person.class, bare));

    assertRefused("names no bean and no class", route -> route.to("waybill-function:Missing"));
    assertRefused("does not implement", route -> route.to("waybill-function:text"));
    assertRefused("wrap a lambda in JobFunction.of", route -> route.to("waybill-function:bare"));
    assertRefused("takes no options", route -> route.to(CLASS + "?timeout=1s"));
    assertRefused(
        "cannot stand inside doTry",
        route -> route.doTry().to(CLASS).doCatch(Exception.class).stop());
    assertRefused("a job runs one function", route -> route.to(CLASS).to("waybill-function:typed"));
  }

  private void assertRefused(String words, Consumer<RouteDefinition> steps) {
    String queue = "waybill:q" + ran.size();
    ran.add(queue);
    assertThatThrownBy(() -> routes(routes -> steps.accept(routes.from(queue))))
        .hasStackTraceContaining(words);
    assertThatCode(() -> context.removeRouteDefinitions(List.copyOf(context.getRouteDefinitions())))
        .doesNotThrowAnyException();
  }

  private void routes(LambdaRouteBuilder routes) throws Exception {
    context.start();
    RouteBuilder.addRoutes(context, routes);
  }
}
