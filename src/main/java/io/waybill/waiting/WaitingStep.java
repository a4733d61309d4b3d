package io.waybill.waiting;

import static org.apache.camel.model.ProcessorDefinitionHelper.filterTypeInOutputs;

import io.waybill.attempt.Addresses;
import io.waybill.job.StepTable;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.model.ChoiceDefinition;
import org.apache.camel.model.FilterDefinition;
import org.apache.camel.model.OnCompletionDefinition;
import org.apache.camel.model.PipelineDefinition;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.SagaDefinition;
import org.apache.camel.model.SetVariableDefinition;
import org.apache.camel.model.SetVariablesDefinition;
import org.apache.camel.model.StepDefinition;
import org.apache.camel.model.ToDefinition;
import org.apache.camel.model.ToDynamicDefinition;
import org.apache.camel.model.WireTapDefinition;
import org.jspecify.annotations.Nullable;

/**
 * A step of a route's definition at which a job parks.
 *
 * @param name what the ledger calls it: its own id, or else its URI without options. Camel's
 *     generated ids move when a route is edited
 * @param address its URI without options
 * @param nodeId Camel's id for it in this run
 * @param continues whether the route goes on after a timeout or a failed child
 */
public record WaitingStep(String name, String address, String nodeId, boolean continues) {
  private static final Pattern WAITS =
      Pattern.compile("(?s)(waybill-(?:await|sleep|map|model|function)):(?://)?([^?]*)(.*)");
  private static final Pattern CONTINUES =
      Pattern.compile("(?i)[?&]on-?(timeout|failure)=(RAW[({])?continue[)}]?(&|$)");
  private static final Pattern BATCHED = Pattern.compile("(?i)[?&]batch=");
  private static final Pattern SHARED = Pattern.compile("(?s)(global|route|group):.*");
  private static final int MAX_NAME_CHARS = 500;

  /**
   * The route's waiting steps. One that no job could go on from is refused. A model step counts
   * wherever it could take {@code batch=}, so that its jobs go on when a deploy takes that away.
   */
  public static List<WaitingStep> in(CamelContext context, RouteDefinition route) {
    Map<ProcessorDefinition<?>, Matcher> uris = new LinkedHashMap<>();
    for (ProcessorDefinition<?> node : within(route.getOutputs())) {
      Matcher uri = WAITS.matcher(Addresses.resolved(context, route, uri(node)));
      if (uri.matches()) {
        uris.put(node, uri);
      }
    }
    List<String> names =
        uris.entrySet().stream().map(each -> name(each.getKey(), each.getValue())).toList();
    List<WaitingStep> steps = new ArrayList<>();
    uris.forEach(
        (node, uri) -> {
          String name = name(node, uri);
          WaitingStep step =
              new WaitingStep(
                  name,
                  plain(uri),
                  String.valueOf(node.getId()),
                  CONTINUES.matcher(uri.group(3)).find());
          String problem =
              name.length() > MAX_NAME_CHARS
                  ? "needs a shorter id"
                  : problem(context, route, node, step);
          if (problem == null && Collections.frequency(names, name) > 1) {
            problem =
                "stands twice in its route; give each an id, by which its parked jobs find it";
          }
          if (problem == null && isFunction(uri)) {
            problem = laterFunction(node, uris);
          }
          if (problem == null) {
            steps.add(step);
          } else if (!step.address().startsWith("waybill-model:")) {
            throw new BadInput(step.address() + " " + problem);
          } else if (BATCHED.matcher(uri.group(3)).find()) {
            throw new BadInput(step.address() + " with batch= is a waiting step, and " + problem);
          }
        });
    return steps;
  }

  private static boolean isFunction(Matcher uri) {
    return uri.group(1).equals("waybill-function");
  }

  /** Two functions would share one record. */
  private static @Nullable String laterFunction(
      ProcessorDefinition<?> node, Map<ProcessorDefinition<?>, Matcher> uris) {
    return uris.entrySet().stream()
        .dropWhile(each -> !each.getKey().equals(node))
        .skip(1)
        .filter(each -> isFunction(each.getValue()) && !areAlternatives(node, each.getKey()))
        .map(
            each ->
                "is followed by %s, and a job runs one function; call one from the other, or put them in different branches of a choice"
                    .formatted(Texts.oneLine(plain(each.getValue()))))
        .findFirst()
        .orElse(null);
  }

  private static boolean areAlternatives(ProcessorDefinition<?> one, ProcessorDefinition<?> other) {
    for (ProcessorDefinition<?> outer = one; outer != null; outer = outer.getParent()) {
      if (outer instanceof ChoiceDefinition choice
          && within(choice.getOutputs()).contains(other)
          && choice.getWhenClauses().stream()
              .map(when -> within(when.getOutputs()))
              .anyMatch(branch -> branch.contains(one) != branch.contains(other))) {
        return true;
      }
    }
    return false;
  }

  private static String name(ProcessorDefinition<?> node, Matcher uri) {
    return node.hasCustomIdAssigned() ? node.getId() : plain(uri);
  }

  private static String plain(Matcher uri) {
    return uri.group(1) + ":" + uri.group(2);
  }

  StepTable.Step step() {
    return new StepTable.Step(name, address);
  }

  private static @Nullable String problem(
      CamelContext context, RouteDefinition route, ProcessorDefinition<?> node, WaitingStep step) {
    if (!Addresses.resolved(context, route, route.getEndpointUrl()).startsWith("waybill:")) {
      return "can stand only in a route that starts with from(\"waybill:QUEUE\"), since a job can go on nowhere else";
    } else if (node instanceof WireTapDefinition) {
      return "cannot be the target of wireTap";
    } else if (variableSent(node) != null && step.step().goesOnAt()) {
      return "takes no variableSend; use setBody before it";
    } else if (!step.step().goesOnAt()
        && (variableSent(node) != null || variablesSet(node).findAny().isPresent())) {
      return "takes no variableSend or variableReceive; use setBody before it, or setVariable after it";
    } else if (route.getInputType() != null) {
      return "cannot share a route with inputType, which would apply again after the wait; use the option schema";
    } else if (route.getOutputs().stream().anyMatch(OnCompletionDefinition.class::isInstance)) {
      return "cannot share a route with onCompletion, which would run at the wait and not at the end; use onCommit";
    }
    List<ProcessorDefinition<?>> all = within(route.getOutputs());
    // Not by its parents: Camel moves steps into a saga or a transaction, and does not tell them.
    for (ProcessorDefinition<?> outer : all) {
      if (!(outer instanceof ChoiceDefinition
              || outer instanceof FilterDefinition
              || outer instanceof PipelineDefinition
              || outer instanceof StepDefinition)
          && within(outer.getOutputs()).contains(node)) {
        return "cannot stand inside "
            + (outer instanceof SagaDefinition ? "saga" : outer.getShortName())
            + ", since a job could not go on from there; only choice, filter and step can hold it";
      }
    }
    String later = all.subList(all.indexOf(node) + 1, all.size()).toString();
    return all.subList(0, all.indexOf(node)).stream()
        .flatMap(WaitingStep::variablesSet)
        .filter(name -> SHARED.matcher(name).matches())
        .filter(name -> Pattern.compile(Pattern.quote(name) + "(?![\\w-])").matcher(later).find())
        .map(
            name ->
                "cannot keep the variable %s for the steps after it, since that lives in one worker's memory; use a variable with no scope"
                    .formatted(name))
        .findFirst()
        .orElse(null);
  }

  /** The steps and all that they hold, as they are written from top to bottom. */
  private static List<ProcessorDefinition<?>> within(List<ProcessorDefinition<?>> steps) {
    List<ProcessorDefinition<?>> all = new ArrayList<>();
    for (ProcessorDefinition<?> step : filterTypeInOutputs(steps, ProcessorDefinition.class)) {
      all.add(step);
    }
    return all;
  }

  private static Stream<String> variablesSet(ProcessorDefinition<?> node) {
    if (node instanceof SetVariableDefinition one) {
      return Stream.ofNullable(one.getName());
    } else if (node instanceof SetVariablesDefinition many) {
      return many.getVariables().stream().flatMap(WaitingStep::variablesSet);
    } else if (node instanceof ToDynamicDefinition to) {
      return Stream.ofNullable(to.getVariableReceive());
    }
    return Stream.ofNullable(node instanceof ToDefinition to ? to.getVariableReceive() : null);
  }

  private static @Nullable String variableSent(ProcessorDefinition<?> node) {
    return node instanceof ToDefinition to
        ? to.getVariableSend()
        : node instanceof ToDynamicDefinition to ? to.getVariableSend() : null;
  }

  private static @Nullable String uri(ProcessorDefinition<?> node) {
    return node instanceof ToDefinition to
        ? to.getEndpointUri()
        : node instanceof ToDynamicDefinition to ? to.getUri() : null;
  }
}
