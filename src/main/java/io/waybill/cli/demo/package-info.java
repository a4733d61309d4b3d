/** What {@code waybill demo} runs and reports. */
package io.waybill.cli.demo;
