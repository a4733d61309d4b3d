package io.waybill.function.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.job.Claim;
import io.waybill.runtime.text.BadInput;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Base64;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * A ticket proves to any worker that a token was given an attempt. With it, a process can hand in a
 * step's output after its connection has moved to another worker.
 */
final class Tickets {
  private static final String ALGORITHM = "HmacSHA256";

  private final Mac mac;

  Tickets(String seal) {
    try {
      mac = Mac.getInstance(ALGORITHM);
      mac.init(new SecretKeySpec(seal.getBytes(UTF_8), ALGORITHM));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  String issue(Claim claim) {
    String facts =
        claim.seq()
            + " "
            + claim.stage()
            + " "
            + claim.attempt()
            + " "
            + claim.queue()
            + " "
            + claim.id();
    return signature(facts) + " " + facts;
  }

  /** The attempt, with no right to anything but a late checkpoint. */
  Claim check(String ticket) {
    String[] signed = ticket.split(" ", 2);
    if (signed.length < 2
        || !MessageDigest.isEqual(
            signed[0].getBytes(UTF_8), signature(signed[1]).getBytes(UTF_8))) {
      throw new BadInput("the ticket was not given to this token");
    }
    String[] facts = signed[1].split(" ", 5);
    return new Claim(
        facts[3],
        facts[4],
        Long.parseLong(facts[0]),
        0,
        Integer.parseInt(facts[2]),
        0,
        Integer.parseInt(facts[1]),
        /* rerun= */ true,
        /* resumes= */ false,
        Claim.Owners.NONE,
        null,
        null,
        null);
  }

  private synchronized String signature(String facts) {
    return Base64.getEncoder().withoutPadding().encodeToString(mac.doFinal(facts.getBytes(UTF_8)));
  }
}
