/**
 * Tests a {@code from("waybill:QUEUE")} route with no servers. Start at {@link
 * io.waybill.testkit.WaybillTestSupport}, and add {@code camel-test-junit5} to your tests.
 */
package io.waybill.testkit;
