package io.waybill.app;

import io.waybill.camel.MissingArtifact;
import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;
import java.util.Arrays;
import org.apache.camel.FailedToCreateRouteException;
import org.apache.camel.FailedToStartRouteException;
import org.apache.camel.dsl.yaml.common.YamlDeserializerBase;
import org.apache.camel.util.URISupport;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;

/** Says in one line why the user's routes did not start. */
public final class RouteErrors {
  private RouteErrors() {}

  /** For the command line. */
  public static RuntimeException explain(Throwable failure) {
    return explain(failure, "put that jar and its dependencies in the folder that --lib names");
  }

  /**
   * Waybill's own reason if there is one in the chain, else Camel's as a {@link BadInput}.
   *
   * @param remedy what to do with a jar that is missing
   */
  public static RuntimeException explain(Throwable failure, String remedy) {
    String where = "cannot start the routes";
    String why = Texts.rootMessage(failure);
    for (Throwable cause : Texts.causes(failure)) {
      if (cause instanceof BadInput || cause instanceof ServerFailure) {
        return (RuntimeException) cause;
      } else if (cause instanceof MarkedYamlEngineException yaml) {
        where = yaml.getProblemMark().map(RouteErrors::place).orElse(where);
        // Its message quotes the line, which may hold a secret.
        why = yaml.getCause() == null ? yaml.getProblem() : why;
      } else if (cause instanceof FailedToCreateRouteException route) {
        where = "cannot start route " + route.getRouteId();
      } else if (cause instanceof FailedToStartRouteException route) {
        where = "cannot start route " + route.getRouteId();
      } else if (cause instanceof UnsupportedOperationException && isFromYaml(cause)) {
        why =
            "a YAML step has a plain value where it needs named options; for example, write"
                + " wireTap: {uri: ADDRESS}";
      } else if (cause instanceof ClassNotFoundException) {
        why =
            "there is no class "
                + cause.getMessage()
                + "; mend the name, or, if it is in another jar, "
                + remedy;
      }
    }
    return new BadInput(
        where
            + ": "
            + MissingArtifact.explain(failure, remedy).orElse(URISupport.sanitizeUri(why)));
  }

  /** Camel gives that failure no message, and no place in the file. */
  private static boolean isFromYaml(Throwable failure) {
    return Arrays.stream(failure.getStackTrace())
        .limit(1)
        .anyMatch(frame -> frame.getClassName().equals(YamlDeserializerBase.class.getName()));
  }

  private static String place(Mark mark) {
    return mark.getName() + ":" + (mark.getLine() + 1);
  }
}
