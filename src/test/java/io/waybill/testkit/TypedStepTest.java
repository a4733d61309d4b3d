package io.waybill.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.waybill.job.JobState;
import java.time.LocalDate;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.camel.Exchange;
import org.apache.camel.builder.AggregationStrategies;
import org.apache.camel.component.mock.MockEndpoint;
import org.apache.camel.component.probing.Prober;
import org.apache.camel.support.DefaultExchange;
import org.apache.camel.support.SimpleTypeConverter;
import org.junit.jupiter.api.Test;

class TypedStepTest extends CostlyRoutes {
  private static final String GOOD = "{\"text\":\"fine\",\"stars\":4,\"extra\":true}";

  public enum Mood {
    GLAD,
    SAD
  }

  public record Tag(@JsonProperty(required = true) String name) {
    public Tag {
      if (name.isEmpty()) {
        throw new IllegalArgumentException("a tag needs a name");
      }
    }
  }

  public record Review(
      String text, int stars, Mood mood, Boolean seen, LocalDate day, List<Tag> tags) {}

  public static class Order {
    public int count = 1;
    public String item;
  }

  public static class Unmakeable {
    public Unmakeable(int a, int b) {}
  }

  public static class Classifier {
    public String classify(Review review) {
      return review.text() + review.stars();
    }
  }

  public static class Many {
    public int sum(List<Review> reviews) {
      return reviews.stream().mapToInt(Review::stars).sum();
    }

    public int count(Review[] reviews) {
      return reviews.length;
    }

    public void look(Map<String, Review> reviews) {
      assertThat(reviews.get("a").stars()).isEqualTo(4);
    }

    public String order(Order order) {
      return order.count + order.item;
    }

    public void unmakeable(Unmakeable never) {}
  }

  @Test
  void payloadThatDoesNotFitIsDeadAtOnceAndNamesTheFieldButNoValue() throws Exception {
    TestQueue queue = start(r -> r.from("waybill:work").bean(Classifier.class));
    assertThat(queue.deliver("good", GOOD).result()).isEqualTo("fine4");
    assertThat(queue.deliver("from a table", "{\"text\":7,\"stars\":\"4\"}").result())
        .isEqualTo("74");
    assertThat(queue.deliver("4.0", "{\"text\":\"a\",\"stars\":4.0}").result()).isEqualTo("a4");

    """
    {"text":"hunter2"}                    | stars is missing
    {"stars":null}                        | stars is null
    {"stars":1.5}                         | stars must be a whole number
    {"stars":"hunter2"}                   | stars must be a whole number
    {"stars":""}                          | stars must be a whole number
    {"stars":3000000000}                  | stars is out of range
    {"stars":3e20}                        | stars is out of range
    {"stars":1,"text":{"a":"hunter2"}}    | text must be text
    {"stars":1,"mood":"hunter2"}          | mood must be one of ["GLAD","SAD"]
    {"stars":1,"mood":0}                  | mood must be one of ["GLAD","SAD"]
    {"stars":1,"seen":2}                  | seen must be true or false
    {"stars":1,"day":"hunter2"}           | day must be a valid LocalDate
    {"stars":1,"tags":"hunter2"}          | tags must be an array
    {"stars":1,"tags":[{"name":"a"},{}]}  | tags[1].name is missing
    {"stars":1,"tags":[{"name":""}]}      | tags[0]: a tag needs a name
    [1]                                   | it must be an object
    7                                     | it must be an object
    "hunter2"                             | it is not JSON
    null                                  | it is null
    """
        .lines()
        .map(line -> line.split(" +\\| ", 2))
        .forEach(
            row ->
                assertDead(
                    queue.deliver(row[0], row[0]), "the payload does not fit Review: " + row[1]));
  }

  @Test
  void classesListsArraysAndMapsAreBoundToo() throws Exception {
    start(
        r -> {
          context.getRegistry().bind("many", new Many());
          r.from("waybill:work").choice().when(r.body().isNotNull()).bean("many", "sum");
          List.of("count", "look", "order", "unmakeable")
              .forEach(name -> r.from("waybill:" + name).bean(Many.class, name));
        });
    String two = "[" + GOOD + "," + GOOD + "]";

    assertThat(queue("work").deliver("a", two).result()).isEqualTo(8);
    assertDead(
        queue("work").deliver("b", "[" + GOOD + ",{}]"),
        "the payload does not fit List<Review>: [1].stars is missing");
    assertThat(queue("count").deliver("a", two).result()).isEqualTo(2);
    assertThat(queue("look").deliver("a", "{\"a\":" + GOOD + "}").result())
        .isEqualTo(Map.of("a", Map.of("text", "fine", "stars", 4, "extra", true)));
    assertThat(queue("order").deliver("a", Map.of("item", "pen")).result()).isEqualTo("1pen");
    Outcome unmakeable = queue("unmakeable").deliver("a", Map.of("a", 1));
    assertThat(unmakeable.state()).isEqualTo(JobState.DEAD);
    assertThat(unmakeable.error()).startsWith("Jackson cannot make Unmakeable; use a record");
  }

  @Test
  void bodyIsBoundInBranchesAfterACheckpointAndAfterAWait() throws Exception {
    TestQueue queue =
        start(
            r -> {
              r.from("waybill:work")
                  .split(r.body(), AggregationStrategies.groupedBody())
                  .parallelProcessing()
                  .stopOnException()
                  .setBody(exchange -> exchange.getMessage().getBody(Review.class))
                  .to("waybill-checkpoint:direct:same")
                  .setBody(exchange -> exchange.getMessage().getBody(Review.class))
                  .end()
                  .to("waybill-sleep:1h")
                  .bean(Many.class, "sum");
              r.from("direct:same").log("same");
            });

    assertThat(queue.deliver("a", "[" + GOOD + "," + GOOD + "]").state())
        .isEqualTo(JobState.PARKED);
    assertThat(queue.elapse("a").result()).isEqualTo(8);
    assertDead(
        queue.deliver("b", "[{}]"), "a part of the payload does not fit Review: stars is missing");
  }

  @Test
  void replyThatDoesNotFitIsAskedForAgain() throws Exception {
    Iterator<String> replies =
        List.of("hunter2", "{\"stars\":\"hunter2\"}", "```json\n" + GOOD + "\n```").iterator();
    context
        .getEndpoint("mock:" + MODEL, MockEndpoint.class)
        .whenAnyExchangeReceived(exchange -> exchange.getMessage().setBody(replies.next()));
    TestQueue queue = start(r -> r.from("waybill:work").to(MODEL).bean(Classifier.class));

    assertThat(queue.deliver("a", "\"rate it\"").error())
        .isEqualTo("AskAgain: the reply of model m does not fit Review: it is not JSON");
    assertThat(queue.retry("a").error())
        .endsWith("stars must be a whole number")
        .doesNotContain("hunter2");
    assertThat(queue.retry("a").result()).isEqualTo("fine4");
  }

  @Test
  void modelIsNotPaidAgainForAMisfitThatIsNotItsOwn() throws Exception {
    start(
        r -> {
          r.from("waybill:work")
              .setVariable("job", r.body())
              .to(MODEL)
              .setBody(r.variable("job"))
              .bean(Classifier.class);
          r.from("waybill:later")
              .to(MODEL, "waybill-checkpoint:direct:empty")
              .bean(Classifier.class);
          r.from("direct:empty").setBody(r.constant(Map.of()));
        });

    assertDead(
        queue("work").deliver("a", "{}"), "the payload does not fit Review: stars is missing");
    assertDead(queue("later").deliver("a", "{}"), "the body does not fit Review: stars is missing");
  }

  @Test
  void hostsOwnConversionsAreTheSameBeforeAndAfterAJobs() throws Exception {
    context
        .getTypeConverterRegistry()
        .addFallbackTypeConverter(
            new SimpleTypeConverter(
                false, (type, exchange, value) -> type == Tag.class ? new Tag("the host's") : null),
            false);
    start(
        r -> {
          r.from("waybill:work").bean(Classifier.class);
          r.from("waybill:tags").convertBodyTo(Tag.class);
        });
    Exchange hosts = new DefaultExchange(context);
    hosts.getMessage().setBody(new LinkedHashMap<>(Map.of("stars", 1)));

    assertThat(hosts.getMessage().getBody(Review.class)).isNull();
    assertThat(queue("work").deliver("a", GOOD).result()).isEqualTo("fine4");
    assertThat(hosts.getMessage().getBody(Review.class)).isNull();
    assertThat(queue("tags").deliver("a", Map.of("name", "x")).result())
        .isEqualTo(Map.of("name", "the host's"));
  }

  @Test
  void componentThatTriesATypeOfItsOwnIsStillToldNo() throws Exception {
    TestQueue queue = start(r -> r.from("waybill:work").process(new Prober(Review.class)));

    assertThat(queue.deliver("a", "\"plain text\"").result()).isEqualTo("not that type");
  }

  private static void assertDead(Outcome outcome, String error) {
    assertThat(outcome.error()).isEqualTo(error);
    assertThat(outcome.state()).isEqualTo(JobState.DEAD);
    assertThat(outcome.attempts()).isOne();
  }
}
