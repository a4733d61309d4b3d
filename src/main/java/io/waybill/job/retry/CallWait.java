package io.waybill.job.retry;

import io.waybill.job.Wait;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The wait of a job that cannot make a call yet.
 *
 * @param call the call's id, if the wait counts against {@code waybill.patience}
 * @param refusals how often that call has been refused
 * @param goesOn whether it continues the job's last wait, whose clock then runs on
 * @param replied whether the attempt got any reply. If not, it was no first start for {@code ttl}
 */
public record CallWait(
    Wait waitsFor, @Nullable UUID call, int refusals, boolean goesOn, boolean replied) {}
