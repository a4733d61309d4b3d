package io.waybill.testkit;

import static io.waybill.job.JobState.DEAD;
import static io.waybill.job.JobState.DONE;
import static io.waybill.job.JobState.PARKED;
import static io.waybill.job.JobState.PENDING;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.activation.DataHandler;
import java.util.List;
import java.util.Map;
import javax.security.auth.Subject;
import org.apache.camel.Exchange;
import org.apache.camel.attachment.AttachmentMessage;
import org.apache.camel.component.micrometer.routepolicy.MicrometerRoutePolicyFactory;
import org.apache.camel.model.ClaimCheckOperation;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.support.processor.idempotent.MemoryIdempotentRepository;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a job has after a wait, and what starts afresh there. */
class KeptStateTest extends CostlyRoutes {
  private static final String WAIT = "waybill-sleep:1h";

  @ParameterizedTest
  @ValueSource(
      strings = {"priorAuthorization", "next_page_token", "CamelCaseName", "apiKey", "tracing.id"})
  void nameOfTheUsersOwnIsKeptWhateverItLooksLike(String name) throws Exception {
    TestQueue queue =
        start(
            in ->
                in.from("waybill:work")
                    .setVariable(name, in.constant("v"))
                    .setProperty(name, in.constant("p"))
                    .setHeader(name, in.constant("h"))
                    .to(WAIT)
                    .setBody(
                        exchange ->
                            ""
                                + exchange.getVariable(name)
                                + exchange.getProperty(name)
                                + exchange.getMessage().getHeader(name)));

    assertThat(afterTheWait(queue, 1)).isEqualTo("vph");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Authorization", "proxy-authorization", "COOKIE", "Set-Cookie"})
  void credentialOfHttpIsDroppedOnlyAsAHeader(String name) throws Exception {
    String received = "header:reply." + name;
    TestQueue queue =
        start(
            in ->
                in.from("waybill:work")
                    .setVariable(name, in.constant("kept"))
                    .setVariable(received, in.constant("secret"))
                    .setHeader(name, in.constant("secret"))
                    .to(WAIT)
                    .setBody(
                        exchange ->
                            exchange.getVariables() + " " + exchange.getMessage().getHeader(name)));

    assertThat(afterTheWait(queue, 1)).isEqualTo("{" + name + "=kept} null");
  }

  @Test
  void claimChecksAreKeptInTheirOrderAlsoFromAnotherRoute() throws Exception {
    TestQueue queue =
        start(
            in -> {
              in.from("direct:keep")
                  .setHeader("h", in.constant("first"))
                  .claimCheck(ClaimCheckOperation.Push)
                  .setBody(in.constant("b"))
                  .claimCheck(ClaimCheckOperation.Push)
                  .setBody(in.constant("c"))
                  .claimCheck(ClaimCheckOperation.Set, "key")
                  .removeHeader("h")
                  .setBody(in.constant("d"));
              in.from("waybill:work")
                  .to("direct:keep")
                  .to(WAIT)
                  .to("waybill-sleep:2h")
                  .claimCheck(ClaimCheckOperation.Get, "key", "body")
                  .setVariable("all", in.body())
                  .claimCheck(ClaimCheckOperation.Pop, null, "body")
                  .setVariable("all", in.simple("${variable.all}${body}"))
                  .claimCheck(ClaimCheckOperation.Pop)
                  .setBody(in.simple("${variable.all}${body} ${header.h}"));
            });
    queue.deliver("a", "\"a\"");
    queue.elapse("a");

    assertThat(queue.elapse("a").result()).isEqualTo("cba first");
  }

  @Test
  void whatCamelsStepsHaveToldTheRouteIsKept() throws Exception {
    var seen = new MemoryIdempotentRepository();
    seen.start();
    seen.add("1");
    TestQueue queue =
        start(
            in ->
                in.from("waybill:work")
                    .idempotentConsumer(in.body(), seen)
                    .skipDuplicate(false)
                    .log("seen")
                    .end()
                    .loop(2)
                    .log("round")
                    .end()
                    .setProperty(Exchange.CHARSET_NAME, in.constant("ISO-8859-1"))
                    .setHeader(Exchange.FILE_NAME, in.constant("a.txt"))
                    .step("review")
                    .to(WAIT)
                    .setBody(in.simple("${stepId}"))
                    .end()
                    .setBody(
                        in.simple(
                            "${body}/${stepId}/${exchangeProperty.CamelDuplicateMessage}"
                                + "/${exchangeProperty.CamelLoopSize}"
                                + "/${exchangeProperty.CamelCharsetName}/${header.CamelFileName}")));

    assertThat(afterTheWait(queue, 1)).isEqualTo("review//true/2/ISO-8859-1/a.txt");
  }

  @Test
  void whatCamelAndItsMetersKeepForThemselvesDoesNotStopAWait() throws Exception {
    context.setMessageHistory(true);
    context.addRoutePolicyFactory(new MicrometerRoutePolicyFactory());
    TestQueue queue =
        start(
            in ->
                in.from("waybill:work")
                    .doTry()
                    .throwException(new IllegalStateException())
                    .doCatch(Exception.class)
                    .setHeader(Exchange.AUTHENTICATION, in.constant(new Subject()))
                    .process(exchange -> exchange.setProperty("CamelOwner", exchange.copy()))
                    .end()
                    .to(WAIT)
                    .setBody(in.simple("${body}${header.CamelAuthentication}")));

    assertThat(afterTheWait(queue, 1)).isEqualTo("1");
  }

  @Test
  void attachmentIsRefusedAndNotLost() throws Exception {
    TestQueue queue =
        start(
            in ->
                in.from("waybill:work")
                    .process(
                        exchange ->
                            exchange
                                .getMessage(AttachmentMessage.class)
                                .addAttachment("scan", new DataHandler("text", "text/plain")))
                    .to(WAIT));

    assertThat(queue.deliver("a", 1).error()).contains("cannot keep the message's attachments");
  }

  @Test
  void textAndBytesCountAsTheirOwnSize() throws Exception {
    String csv = "\"a\",\"\"\n".repeat(8_000_000 / 7);
    TestQueue queue =
        start(
            in ->
                in.from("waybill:work?format=text")
                    .process(exchange -> exchange.setVariable("scan", new byte[7_000_000]))
                    .process(exchange -> exchange.setVariable("half", "\ud83d"))
                    .to(WAIT)
                    .setBody(
                        exchange ->
                            List.of(
                                csv.equals(exchange.getMessage().getBody()),
                                exchange.getVariable("scan", byte[].class).length,
                                "\ud83d".equals(exchange.getVariable("half")))));

    assertThat(afterTheWait(queue, csv)).isEqualTo(List.of(true, 7_000_000, true));
    assertThat(queue.deliver("b", csv + "x".repeat(2_000_000)).error()).contains("16 MiB");
  }

  @Test
  void maxAttemptsCountsFromTheLatestWait() throws Exception {
    TestQueue queue =
        start(
            in -> {
              RouteDefinition route = in.from("waybill:work?maxAttempts=2");
              for (int wait = 1; wait <= 6; wait++) {
                String stage = "stage " + wait;
                route.to("waybill-sleep:" + wait + "h");
                route.process(
                    exchange -> {
                      String visit = stage + " of " + exchange.getMessage().getBody();
                      if (!asked.contains(visit) || visit.equals("stage 2 of bad")) {
                        asked.add(visit);
                        throw new IllegalStateException("not yet");
                      }
                    });
              }
            });
    queue.deliver("a", "\"good\"");
    for (int wait = 1; wait <= 6; wait++) {
      assertThat(queue.elapse("a").state()).isEqualTo(PENDING);
      assertThat(queue.retry("a").state()).isEqualTo(wait < 6 ? PARKED : DONE);
    }

    queue.deliver("b", "\"bad\"");
    queue.elapse("b");
    queue.retry("b");
    assertThat(queue.elapse("b").state()).isEqualTo(PENDING);
    assertThat(queue.retry("b").state()).isEqualTo(DEAD);
  }

  @ParameterizedTest
  @ValueSource(strings = {"simple", "code", "split", "caught", "nested"})
  void checkpointedRouteThatReadsAnOuterVariableEndsItsJob(String how) throws Exception {
    TestQueue queue =
        start(
            in -> {
              in.from("waybill:work")
                  .setVariable("amount", in.constant(5))
                  .to("waybill-checkpoint:direct:" + how);
              in.from("direct:simple").setBody(in.simple("pay ${variable.amount}")).to(MODEL);
              in.from("direct:code").setBody(exchange -> "" + exchange.getVariable("amount"));
              in.from("direct:split").split(in.body()).to("direct:simple");
              in.from("direct:caught").doTry().to("direct:simple").doCatch(Exception.class).stop();
              in.from("direct:nested").to("waybill-checkpoint:direct:simple");
            });
    Outcome outcome = queue.deliver("a", List.of(1));

    assertThat(outcome.state()).isEqualTo(DEAD);
    assertThat(outcome.error()).contains("reads the variable 'amount'");
    assertThat(asked).isEmpty();
  }

  @Test
  void checkpointedRouteMayHaveItsOwnVariableOfTheSameName() throws Exception {
    TestQueue queue =
        start(
            in -> {
              in.from("waybill:work")
                  .setVariable("amount", in.constant(5))
                  .setVariable("unread", in.constant(Map.of()))
                  .to("waybill-checkpoint:direct:own")
                  .setBody(in.simple("${body} ${variable.amount}"));
              in.from("direct:work").log("${body}");
              in.from("direct:own")
                  .setVariable("amount", in.constant(7))
                  .to("log:own?showAll=true")
                  .split(in.body())
                  .parallelProcessing()
                  .to(MODEL)
                  .end()
                  .multicast()
                  .toD("direct:${header.CamelWaybillQueue}")
                  .end()
                  .enrich("direct:work")
                  .wireTap("log:tap")
                  .toV("direct:work", "amount", "reply")
                  .to("waybill-checkpoint:direct:work")
                  .setBody(in.simple("${variable.amount}${variable.unset}"));
            });

    assertThat(queue.deliver("a", 1).result()).isEqualTo("7 5");
  }

  private static Object afterTheWait(TestQueue queue, Object payload) {
    Outcome parked = queue.deliver("a", payload);
    assertThat(parked.state()).as(parked.error()).isEqualTo(PARKED);
    return queue.elapse("a").result();
  }
}
