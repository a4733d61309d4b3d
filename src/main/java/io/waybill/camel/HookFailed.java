package io.waybill.camel;

import org.apache.camel.CamelContext;

/** A hook no longer takes hold, so jobs would go wrong with no error. It fails the start. */
final class HookFailed extends IllegalStateException {
  private static final long serialVersionUID = 1L;

  HookFailed(CamelContext context, String what) {
    super(
        "Waybill cannot %s with this Camel (%s); use the version that Waybill was built with, and replace none of its factories"
            .formatted(what, context.getVersion()));
  }
}
