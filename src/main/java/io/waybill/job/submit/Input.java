package io.waybill.job.submit;

/** A job to submit, and where it came from, such as {@code jobs.jsonl:12}, for error messages. */
public record Input(NewJob job, String origin) {}
