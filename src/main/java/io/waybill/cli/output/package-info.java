/** What the commands print or write, and the terminal that it goes through. */
package io.waybill.cli.output;
