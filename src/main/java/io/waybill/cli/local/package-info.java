/** The checkout or unpacked archive that a command runs from, and the servers that it can start. */
package io.waybill.cli.local;
