package io.waybill.broker.connection;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;

/** Certificates and keys as openssl writes them, which the JDK's key stores do not read. */
final class PemFiles {
  private static final Pattern CERTIFICATE = block("CERTIFICATE");
  private static final Pattern KEY = block("(?<algorithm>RSA |EC )?PRIVATE KEY");
  private static final char[] IN_MEMORY = "unused".toCharArray();

  private static final int SEQUENCE = 0x30;
  private static final int OCTET_STRING = 0x04;
  private static final byte[] VERSION_0 = {0x02, 1, 0};

  private PemFiles() {}

  static TrustManager[] trusting(Path authorities) throws GeneralSecurityException, IOException {
    KeyStore store = emptyStore();
    try (InputStream file = Files.newInputStream(authorities)) {
      for (Certificate each : CertificateFactory.getInstance("X.509").generateCertificates(file)) {
        store.setCertificateEntry("authority-" + store.size(), each);
      }
    }
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(store);
    return trust.getTrustManagers();
  }

  /** One file may hold both the chain and its key. */
  static KeyManager[] presenting(Path chain, Path key)
      throws GeneralSecurityException, IOException {
    List<Certificate> certificates = new ArrayList<>();
    for (Matcher found = CERTIFICATE.matcher(read(chain)); found.find(); ) {
      certificates.add(
          CertificateFactory.getInstance("X.509")
              .generateCertificate(new ByteArrayInputStream(bytes(found))));
    }
    if (certificates.isEmpty()) {
      throw new IOException(chain + " holds no PEM certificate");
    }
    KeyStore store = emptyStore();
    store.setKeyEntry(
        "client",
        privateKey(key, certificates.get(0).getPublicKey()),
        IN_MEMORY,
        certificates.toArray(Certificate[]::new));
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(store, IN_MEMORY);
    return keys.getKeyManagers();
  }

  private static PrivateKey privateKey(Path file, PublicKey pair)
      throws GeneralSecurityException, IOException {
    Matcher found = KEY.matcher(read(file));
    if (!found.find()) {
      throw new IOException(
          file + " holds no unencrypted PEM key; `openssl pkey -in FILE -out NEW` writes one");
    }
    byte[] key = bytes(found);
    if (found.group("algorithm") != null) {
      // The JDK reads only PKCS #8, which is the older form with its algorithm put in front.
      key = der(SEQUENCE, VERSION_0, algorithmOf(pair), der(OCTET_STRING, key));
    }
    return KeyFactory.getInstance(pair.getAlgorithm())
        .generatePrivate(new PKCS8EncodedKeySpec(key));
  }

  /** The first member of the encoded key's sequence, which is always under 128 bytes long. */
  private static byte[] algorithmOf(PublicKey key) {
    byte[] encoded = key.getEncoded();
    int start = 2 + (encoded[1] < 0 ? encoded[1] & 0x7f : 0);
    return Arrays.copyOfRange(encoded, start, start + 2 + encoded[start + 1]);
  }

  private static byte[] der(int tag, byte[]... members) {
    int length = Arrays.stream(members).mapToInt(member -> member.length).sum();
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(tag);
    if (length > 0xff) {
      out.write(0x82);
      out.write(length >> 8);
    } else if (length > 0x7f) {
      out.write(0x81);
    }
    out.write(length);
    Arrays.stream(members).forEach(out::writeBytes);
    return out.toByteArray();
  }

  private static Pattern block(String label) {
    return Pattern.compile("-----BEGIN " + label + "-----(?<base64>[A-Za-z0-9+/=\\s]+)-----END");
  }

  private static byte[] bytes(Matcher block) {
    return Base64.getMimeDecoder().decode(block.group("base64"));
  }

  private static String read(Path file) throws IOException {
    return Files.readString(file, ISO_8859_1);
  }

  private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    return store;
  }
}
