package io.waybill.ledger.letters;

import io.waybill.job.delivery.Accept;
import io.waybill.job.delivery.Envelope;
import io.waybill.job.delivery.LetterTable;
import io.waybill.job.delivery.LetterTable.Effect;
import io.waybill.job.delivery.LetterTable.Match;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import io.waybill.ledger.submit.Lookups;
import io.waybill.ledger.submit.Submissions;
import io.waybill.ledger.submit.Submissions.Adoption;
import io.waybill.runtime.text.Texts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.stream.IntStream;

/** Files one queue's letters. The dead-letter route runs {@link #FILE} as a {@code jdbc} step. */
public final class Letters {
  public static final Sql FILE = Sql.of(Letters.class, "file-letters");
  private static final Sql BY_BYTES = Sql.of(Letters.class, "look-up-bytes");

  /** A dead-lettered message. Its spare id is fixed, so that filing it twice keeps it once. */
  public record Letter(Envelope envelope, String reason, String spareId) {
    public Letter(Envelope envelope, String reason) {
      this(envelope, Texts.error(reason), UUID.randomUUID().toString());
    }

    String id() {
      return Objects.requireNonNullElse(envelope.usableId(), spareId);
    }
  }

  /** A letter, the job that it belongs to, and what filing it does. */
  public record Filing(Letter letter, long seq, Effect effect) {}

  /** What the ledger held for a letter. One to store has no job yet, though its id may be taken. */
  private record Sighting(Filing filing, boolean idTaken) {
    Letter letter() {
      return filing.letter();
    }

    boolean isUnseen() {
      return filing.effect() == Effect.KEEP || filing.effect() == Effect.ADOPT;
    }

    boolean needsSpareId(Accept accept) {
      // Under accept=ledger a stranger must not be able to use up an id.
      return idTaken || accept == Accept.LEDGER || letter().envelope().usableId() == null;
    }
  }

  private final Ledger ledger;
  private final String queue;
  private final Lookups lookups;

  public Letters(Ledger ledger, String queue) {
    this.ledger = ledger;
    this.queue = queue;
    this.lookups = new Lookups(ledger);
  }

  /** Finds each letter's job, after storing those that the ledger has never seen. */
  public List<Filing> match(List<Letter> letters, Accept accept) {
    List<Sighting> sightings = lookUp(letters, accept);
    List<Adoption> unseen =
        sightings.stream().filter(Sighting::isUnseen).map(each -> keep(each, accept)).toList();
    Iterator<OptionalLong> stored =
        new Submissions(ledger).adopt(queue, unseen, Submissions.Start.PENDING).iterator();
    List<Filing> filings = new ArrayList<>(letters.size());
    for (Sighting each : sightings) {
      filings.add(each.isUnseen() ? kept(each, stored.next(), accept) : each.filing());
    }
    return filings;
  }

  public Parameters file(List<Filing> all) {
    return new Parameters()
        .numbers("seqs", all, Filing::seq)
        .numbers("dispatches", all, filing -> filing.letter().envelope().dispatch())
        .words("effects", all, Filing::effect)
        .texts("reasons", all, filing -> filing.letter().reason());
  }

  private List<Sighting> lookUp(List<Letter> letters, Accept accept) {
    List<Optional<Row>> byId = lookups.byId(queue, letters.stream().map(Letter::id).toList());
    Parameters digests =
        new Parameters()
            .with("queue", queue)
            .bytes("digests", letters, letter -> letter.envelope().digest());
    List<Optional<Row>> byBytes = Row.byInput(letters.size(), ledger.run(BY_BYTES, digests));
    return IntStream.range(0, letters.size())
        .mapToObj(i -> sight(letters.get(i), byId.get(i), byBytes.get(i), accept))
        .toList();
  }

  private Sighting sight(
      Letter letter, Optional<Row> sameId, Optional<Row> sameBytes, Accept accept) {
    Optional<Row> job = sameId.filter(row -> sameContent(letter, row));
    Match match =
        job.map(row -> isCurrent(letter, row) ? Match.CURRENT_DISPATCH : Match.KNOWN_JOB)
            .orElseGet(() -> withoutJob(letter, sameId.isPresent(), sameBytes.isPresent(), accept));
    if (match == Match.KNOWN_BYTES && sameBytes.orElseThrow().flag("erased")) {
      match = Match.KNOWN_JOB;
    }
    long seq = job.or(() -> sameBytes).map(row -> row.number("seq")).orElse(0L);
    Effect effect = LetterTable.decide(match, letter.reason());
    return new Sighting(new Filing(letter, seq, effect), sameId.isPresent());
  }

  private static Match withoutJob(
      Letter letter, boolean idTaken, boolean knownBytes, Accept accept) {
    Envelope envelope = letter.envelope();
    // A message with a free id gets no fresh one, so a job with equal bytes is some other job.
    boolean isNew = envelope.messageId() == null ? !knownBytes : envelope.usableId() != null;
    if (accept == Accept.ANY && isNew && !idTaken) {
      return Match.ADOPTABLE;
    }
    return knownBytes ? Match.KNOWN_BYTES : Match.NONE;
  }

  private boolean sameContent(Letter letter, Row job) {
    return job.flag("erased")
        || Arrays.equals(job.bytes("digest"), letter.envelope().digest())
        || lookups.sameValue(queue, letter.id(), letter.envelope().body());
  }

  private static boolean isCurrent(Letter letter, Row job) {
    return job.has("dispatch") && job.integer("dispatch") == letter.envelope().dispatch();
  }

  private static Adoption keep(Sighting unseen, Accept accept) {
    Letter letter = unseen.letter();
    boolean spare = unseen.needsSpareId(accept);
    String messageId = letter.envelope().messageId();
    // Under a spare id, the error is all that ties the job to the id that its sender knows.
    String what = spare && messageId != null ? "message '" + messageId + "'" : "it";
    String error =
        "the broker dead-lettered " + what + ", and the ledger had no such job: " + letter.reason();
    return new Adoption(
        spare ? letter.spareId() : letter.id(),
        spare,
        letter.envelope(),
        unseen.filing().effect() == Effect.ADOPT ? null : Texts.error(error));
  }

  private Filing kept(Sighting unseen, OptionalLong stored, Accept accept) {
    Letter letter = unseen.letter();
    if (stored.isPresent()) {
      return new Filing(letter, stored.getAsLong(), unseen.filing().effect());
    }
    if (unseen.needsSpareId(accept)) {
      // Stored by an earlier try whose reply was lost.
      Row job = lookups.byId(queue, List.of(letter.spareId())).get(0).orElseThrow();
      return new Filing(letter, job.number("seq"), unseen.filing().effect());
    }
    // Its id was taken meanwhile, perhaps by other content.
    return match(List.of(letter), accept).get(0);
  }
}
