/** The command line: {@link io.waybill.cli.Main}, what its commands share, and a class for each. */
package io.waybill.cli;
