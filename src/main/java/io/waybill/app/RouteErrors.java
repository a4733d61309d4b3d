package io.waybill.app;

import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;
import org.apache.camel.FailedToCreateRouteException;
import org.apache.camel.FailedToStartRouteException;
import org.apache.camel.NoSuchEndpointException;
import org.apache.camel.util.URISupport;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;

/** Says in one line why the user's routes did not start. */
public final class RouteErrors {
  private RouteErrors() {}

  /** Waybill's own reason if there is one in the chain, else Camel's as a {@link BadInput}. */
  public static RuntimeException explain(Throwable failure) {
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
      } else if (cause instanceof ClassNotFoundException) {
        why =
            "there is no class "
                + cause.getMessage()
                + "; put its jar in the folder that --lib names";
      } else if (cause instanceof NoSuchEndpointException endpoint) {
        why =
            "no component serves "
                + endpoint.getUri().replaceFirst(":.*", ":")
                + "; mend the name, or put its jars in the folder that --lib names";
      }
    }
    return new BadInput(where + ": " + URISupport.sanitizeUri(why));
  }

  private static String place(Mark mark) {
    return mark.getName() + ":" + (mark.getLine() + 1);
  }
}
