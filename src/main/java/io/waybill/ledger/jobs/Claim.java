package io.waybill.ledger.jobs;

import org.jspecify.annotations.Nullable;

/**
 * One worker's fenced right to run a job.
 *
 * @param token never reused within a worker
 * @param failures failed attempts since the job was submitted or replayed
 * @param stage how often the job has left its checkpoints behind
 * @param rerun whether the job was claimed before
 * @param headers the sender's headers as a JSON object
 */
public record Claim(
    String queue,
    String id,
    long seq,
    long token,
    int attempt,
    int failures,
    int stage,
    boolean rerun,
    @Nullable String headers) {}
