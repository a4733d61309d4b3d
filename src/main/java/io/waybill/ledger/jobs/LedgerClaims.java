package io.waybill.ledger.jobs;

import io.waybill.job.DeliveryTable.Known;
import io.waybill.job.JobState;
import io.waybill.job.Receipt;
import io.waybill.ledger.db.GroupCommit;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** {@link Claims} in PostgreSQL, group-committed. */
public final class LedgerClaims implements Claims {
  private static final Sql CLAIM = Sql.of(LedgerClaims.class, "claim");
  private static final Sql TURN_AWAY = Sql.of(LedgerClaims.class, "turn-away");
  private static final Sql PAYLOADS = Sql.of(LedgerClaims.class, "payloads");

  private record Turning(String id, Turn turn, String detail) {}

  private final Ledger ledger;
  private final String queue;
  private final long worker;
  private final Receipts receipts;
  private final Lookups lookups;
  private final GroupCommit<Request, Answer> claims;
  private final GroupCommit<Adoption, OptionalLong> adoptions;
  private final GroupCommit<Turning, Boolean> turnings;
  private final GroupCommit<String, Optional<byte[]>> payloads;

  public LedgerClaims(Ledger ledger, String queue, long worker, Receipts receipts) {
    this.ledger = ledger;
    this.queue = queue;
    this.worker = worker;
    this.receipts = receipts;
    lookups = new Lookups(ledger);
    claims = new GroupCommit<>(ledger, this::claimAll);
    adoptions =
        new GroupCommit<>(
            ledger,
            all -> Adoptions.store(ledger, queue, all),
            adoption -> adoption.envelope().body().length);
    turnings = new GroupCommit<>(ledger, this::turnAll);
    payloads = new GroupCommit<>(ledger, this::readAll);
  }

  @Override
  public CompletableFuture<Answer> claim(Request request) {
    return claims.add(request);
  }

  @Override
  public CompletableFuture<OptionalLong> adopt(Adoption adoption) {
    return adoptions.add(adoption);
  }

  @Override
  public CompletableFuture<Boolean> turnAway(String id, Turn turn, String detail) {
    return turnings.add(new Turning(id, turn, detail));
  }

  @Override
  public CompletableFuture<Optional<byte[]>> payload(String id) {
    return payloads.add(id);
  }

  @Override
  public void record(Receipt receipt) {
    receipts.add(receipt);
  }

  List<Answer> claimAll(List<Request> requests) {
    List<Optional<Row>> rows = run(requests, request -> request.envelope().digest());
    List<Answer> answers = new ArrayList<>(requests.size());
    List<Integer> respelled = new ArrayList<>();
    for (int i = 0; i < requests.size(); i++) {
      Request request = requests.get(i);
      Row row = rows.get(i).orElse(null);
      Answer answer =
          row == null ? new Answer.Unknown() : answer(request, request.envelope().digest(), row);
      answers.add(answer);
      if (answer instanceof Answer.Found found
          && !found.known().sameContent()
          && lookups.sameValue(queue, request.id(), request.envelope().body())) {
        respelled.add(i);
      }
    }
    // The same JSON value in other bytes: ask again, under the job's own digest.
    for (int i : respelled) {
      Request request = requests.get(i);
      byte[] digest = rows.get(i).orElseThrow().bytes("digest");
      answers.set(
          i, answer(request, digest, run(List.of(request), same -> digest).get(0).orElseThrow()));
    }
    return answers;
  }

  private List<Optional<Row>> run(List<Request> requests, Function<Request, byte[]> digest) {
    Parameters columns =
        new Parameters()
            .with("queue", queue)
            .with("worker", worker)
            .texts("queues", requests, request -> queue)
            .texts("ids", requests, Request::id)
            .bytes("digests", requests, digest)
            .numbers("claims", requests, Request::token)
            .texts("channels", requests, Request::channel)
            .numbers("tags", requests, Request::tag);
    return Row.byInput(requests.size(), ledger.run(CLAIM, columns));
  }

  private Answer answer(Request request, byte[] digest, Row row) {
    if (row.flag("claimed")) {
      return new Answer.Granted(
          new Claim(
              queue,
              request.id(),
              row.number("seq"),
              request.token(),
              row.integer("attempts"),
              row.integer("failures"),
              row.textOrNull("headers")));
    }
    Known known =
        new Known(
            JobState.of(row.text("state")),
            Arrays.equals(digest, row.bytes("digest")),
            row.flag("due"),
            row.flag("expired"));
    return new Answer.Found(row.number("seq"), known, row.flag("paused"));
  }

  private List<Optional<byte[]>> readAll(List<String> ids) {
    return Row.byInput(ids.size(), ledger.run(PAYLOADS, Parameters.keys(queue, ids))).stream()
        .map(row -> row.map(found -> found.bytes("body")))
        .toList();
  }

  private List<Boolean> turnAll(List<Turning> all) {
    Parameters columns =
        new Parameters()
            .texts("queues", all, turning -> queue)
            .texts("ids", all, Turning::id)
            .words("kinds", all, Turning::turn)
            .texts("details", all, Turning::detail);
    return Row.byInput(all.size(), ledger.run(TURN_AWAY, columns)).stream()
        .map(Optional::isPresent)
        .toList();
  }
}
