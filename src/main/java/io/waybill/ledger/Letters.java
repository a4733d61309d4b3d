package io.waybill.ledger;

import io.waybill.job.Accept;
import io.waybill.job.Envelope;
import io.waybill.job.LetterTable;
import io.waybill.job.LetterTable.Effect;
import io.waybill.job.LetterTable.Match;
import io.waybill.job.Texts;
import io.waybill.ledger.Claims.Adoption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;

/** Files one queue's letters. The dead-letter route runs {@link #FILE} as a {@code jdbc} step. */
public final class Letters {
  public static final Sql FILE = Sql.named("file-letters");
  private static final Sql BY_BYTES = Sql.named("look-up-bytes");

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

  private final Ledger ledger;
  private final String queue;
  private final Lookups lookups;

  public Letters(Ledger ledger, String queue) {
    this.ledger = ledger;
    this.queue = queue;
    this.lookups = new Lookups(ledger);
  }

  /** Finds each letter's job, after storing as dead jobs those that the ledger has never seen. */
  public List<Filing> match(List<Letter> letters, Accept accept) {
    List<Optional<Row>> byId = lookups.byId(queue, letters.stream().map(Letter::id).toList());
    Parameters digests =
        new Parameters()
            .with("queue", queue)
            .bytes("digests", letters, letter -> letter.envelope().digest());
    List<Optional<Row>> byBytes = Row.byInput(letters.size(), ledger.run(BY_BYTES, digests));

    List<Filing> filings = new ArrayList<>(letters.size());
    List<Integer> unseen = new ArrayList<>();
    List<Adoption> adoptions = new ArrayList<>();
    for (int i = 0; i < letters.size(); i++) {
      Letter letter = letters.get(i);
      Optional<Row> job = byId.get(i).filter(row -> sameContent(letter, row));
      Optional<Row> twin = byBytes.get(i);
      Match match =
          job.map(row -> isCurrent(letter, row) ? Match.CURRENT_DISPATCH : Match.KNOWN_JOB)
              .orElse(twin.isPresent() ? Match.KNOWN_BYTES : Match.NONE);
      Effect effect = LetterTable.decide(match, letter.reason());
      long seq = job.or(() -> twin).map(row -> row.number("seq")).orElse(0L);
      filings.add(new Filing(letter, seq, effect));
      if (effect == Effect.KEEP) {
        unseen.add(i);
        adoptions.add(keep(letter, byId.get(i).isPresent(), accept));
      }
    }

    var stored = Adoptions.store(ledger, queue, adoptions);
    for (int k = 0; k < unseen.size(); k++) {
      Letter letter = letters.get(unseen.get(k));
      Filing filing;
      if (stored.get(k).isPresent()) {
        filing = new Filing(letter, stored.get(k).getAsLong(), Effect.KEEP);
      } else if (adoptions.get(k).freshId()) {
        // Stored by an earlier try whose reply was lost.
        Row job = lookups.byId(queue, List.of(letter.spareId())).get(0).orElseThrow();
        filing = new Filing(letter, job.number("seq"), Effect.KEEP);
      } else {
        // Its id was taken meanwhile, perhaps by other content.
        filing = match(List.of(letter), accept).get(0);
      }
      filings.set(unseen.get(k), filing);
    }
    return filings;
  }

  public Parameters file(List<Filing> all) {
    return new Parameters()
        .texts("queues", all, filing -> queue)
        .texts("ids", all, filing -> filing.letter().id())
        .numbers("dispatches", all, filing -> filing.letter().envelope().dispatch())
        .words("effects", all, Filing::effect)
        .texts("reasons", all, filing -> filing.letter().reason());
  }

  private boolean sameContent(Letter letter, Row job) {
    return Arrays.equals(job.bytes("digest"), letter.envelope().digest())
        || lookups.sameValue(queue, letter.id(), letter.envelope().body());
  }

  private static boolean isCurrent(Letter letter, Row job) {
    return job.has("dispatch") && job.integer("dispatch") == letter.envelope().dispatch();
  }

  private Adoption keep(Letter letter, boolean idTaken, Accept accept) {
    // Under accept=ledger a stranger must not be able to use up an id.
    boolean fresh = idTaken || accept == Accept.LEDGER || letter.envelope().usableId() == null;
    String error = "the broker dead-lettered it before any worker took it: " + letter.reason();
    return new Adoption(fresh ? letter.spareId() : letter.id(), fresh, letter.envelope(), error);
  }
}
