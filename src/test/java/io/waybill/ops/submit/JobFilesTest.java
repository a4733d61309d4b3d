package io.waybill.ops.submit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.job.Limits;
import io.waybill.job.payload.Format;
import io.waybill.job.submit.NewJob;
import io.waybill.runtime.text.BadInput;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class JobFilesTest {
  private static final String CLEAN = "{\"id\":\"7\",\"t\":\"größe 日本\"}\n{\"n\":1.50}\n";

  @TempDir Path folder;

  static Stream<String> layouts() {
    return Stream.of(
        CLEAN.strip(),
        CLEAN.replace("\n", "\r\n"),
        "\n\n" + CLEAN.replace("\n", "  \n\n"),
        "\uFEFF" + CLEAN,
        "{\n  \"id\": \"7\",\n  \"t\": \"gr\\u00f6ße 日本\"\n}\n{\n\t\"n\": 1.50\n}",
        "[" + CLEAN.strip().replace("\n", ",") + "]\n",
        "[\r\n" + CLEAN.strip().replace("\n", ",\r\n") + "\r\n]");
  }

  @ParameterizedTest
  @MethodSource("layouts")
  void everyLayoutAndEncodingGivesTheSameJobs(String text) {
    for (String encoding : List.of("UTF-8", "UTF-16LE", "UTF-16BE")) {
      assertThat(read(text.getBytes(Charset.forName(encoding)), maker(Format.JSON, null)))
          .as(encoding)
          .isEqualTo(read(CLEAN));
    }
  }

  @Test
  void idComesFromTheNamedFieldThenIdThenCustomId() {
    assertThat(
            ids(
                "{\"custom_id\":\"c\",\"id\":12345678901234567890} {\"id\":null,\"custom_id\":\"d\"}"))
        .containsExactly("12345678901234567890", "d");
    assertThat(read("{\"id\":{},\"k\":5}".getBytes(UTF_8), maker(Format.JSON, "k")))
        .containsExactly("5 {\"id\":{},\"k\":5}");
  }

  @Test
  void wholeNumberIsTheSameIdWithOrWithoutAPoint() {
    assertThat(ids("{\"id\":70.0} {\"id\":7.5} {\"id\":\"7.0\"}"))
        .containsExactly("70", "7.5", "7.0");
  }

  @Test
  void derivedIdIsStableAndCountsOccurrences() {
    String id = "a73a0af53ab5ab5f2fcc068bceecb7e4";
    assertThat(ids("{\"a\":1.50}\n{ \"a\": 15e-1 }\n{\"a\":1.5}"))
        .containsExactly(id, id + "-2", id + "-3");
    assertThat(ids("{\"inner\":{\"id\":\"x\"}}").get(0)).hasSize(32);
  }

  @Test
  void payloadKeepsItsNumbersAndEscapes() {
    String job =
        "{\"id\":\"a\",\"n\":[1e400,-0.0,0.10,99999999999999999999],\"s\":\"\\u0000\\uD800\"}";
    assertThat(read(job)).containsExactly("a " + job);
  }

  @Test
  void linesThatAreArraysAreOneJobEach() {
    assertThat(payloads("[1,2]\n[3]\n", Format.JSON)).containsExactly("[1,2]", "[3]");
    assertThat(payloads("[1,[2]]\n", Format.JSON)).containsExactly("1", "[2]");
    assertThat(payloads("[]", Format.JSON)).isEmpty();
    assertThat(payloads(" \n", Format.JSON)).isEmpty();
  }

  @Test
  void stringLosesItsQuotesOnlyForATextQueue() {
    assertThat(payloads("\"a\\nb\" {\"k\": 1}", Format.TEXT)).containsExactly("a\nb", "{\"k\":1}");
    assertThat(payloads("\"a\"", Format.JSON)).containsExactly("\"a\"");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {}~{"a":~              | stdin:2: Unexpected end-of-input
          {}~~{"a":1~{"b":2}     | stdin:3: Unexpected character
          {}~hello~{}            | stdin:2: Unrecognized token 'hello'
          {"a":1,"a":2}          | stdin:1: Duplicate field 'a'
          {}~{"id":""}           | stdin:2: the id is empty
          {"id":[1]}             | stdin:1: the field 'id' cannot be the id
          {"id":"\\u0000"}       | stdin:1: the id holds a NUL
          [~{}~]~{}              | stdin:4: more follows the array
          [{},~{}                | stdin:2: Unexpected end-of-input
          {"a":1e99999999999}    | stdin:1:
          """)
  void mistakeNamesItsLine(String text, String message) {
    assertThatThrownBy(() -> read(text.replace('~', '\n')))
        .isInstanceOf(BadInput.class)
        .hasMessageStartingWith(message);
  }

  @Test
  void limitsAreExact() {
    String fits = "\"" + "x".repeat(Limits.MAX_BYTES - 2) + "\"";
    assertThat(ids(fits)).hasSize(1);
    assertThatThrownBy(() -> read("\"x" + fits.substring(1))).hasMessageContaining("16 MiB");
    assertThat(ids("{\"id\":\"" + "é".repeat(127) + "x\"}")).hasSize(1);
    assertThatThrownBy(() -> read("{\"id\":\"" + "é".repeat(128) + "\"}"))
        .hasMessageContaining("limit is 255");
    assertThat(ids("{\"a\":".repeat(200) + "1" + "}".repeat(200))).hasSize(1);
    assertThatThrownBy(() -> read("{\"a\":".repeat(201) + "1" + "}".repeat(201)))
        .hasMessageContaining("(200)");
  }

  @Test
  void wholeFileIsOneJobNamedWithoutItsFolder() throws IOException {
    Path text = Files.writeString(folder.resolve("a b.txt"), "\uFEFFgröße\n");
    Path binary = Files.write(folder.resolve("b.bin"), new byte[] {(byte) 0xff, 0});

    assertThat(new String(whole(text, Format.JSON).payload(), UTF_8))
        .isEqualTo("{\"name\":\"a b.txt\",\"text\":\"größe\\n\"}");
    assertThat(whole(text, Format.TEXT).payload()).isEqualTo("größe\n".getBytes(UTF_8));
    assertThat(whole(binary, Format.BYTES).payload()).containsExactly(0xff, 0);
    assertThatThrownBy(() -> whole(binary, Format.JSON))
        .hasMessageStartingWith(binary + ": the file is not UTF-8");
    assertThatThrownBy(() -> whole(folder.resolve("x"), Format.JSON))
        .hasMessageEndingWith("no such file");
  }

  @Test
  void filesOfOneNameAreRefusedAndTheirFolderNamesEachByItsPath() throws IOException {
    for (String name :
        List.of("b/README.txt", "a/README.txt", "top.txt", ".git/HEAD", "a/.hidden")) {
      Files.createDirectories(folder.resolve(name).getParent());
      Files.writeString(folder.resolve(name), name);
    }
    Path a = folder.resolve("a/README.txt");
    Path b = folder.resolve("b/README.txt");
    JobMaker byName = maker(Format.JSON, "name");

    assertThat(wholeIds(byName, folder)).containsExactly("a/README.txt", "b/README.txt", "top.txt");
    assertThat(wholeIds(byName, folder.resolve("a/."), folder.resolve("top.txt")))
        .containsExactly("README.txt", "top.txt");
    assertThatThrownBy(() -> wholeIds(maker(Format.JSON, null), a, b))
        .hasMessageStartingWith(a + " and " + b + " would both be named README.txt");
    assertThatThrownBy(() -> wholeIds(byName, a.getParent(), b.getParent()))
        .hasMessageContaining("would both be named README.txt");
    assertThat(wholeIds(maker(Format.TEXT, null), a, b)).as("with no names in them").hasSize(2);
  }

  @Test
  void folderThatIsEmptyOrHoldsItselfIsRefused() throws IOException {
    JobMaker maker = maker(Format.JSON, null);
    assertThatThrownBy(() -> wholeIds(maker, folder)).hasMessageEndingWith("holds no file");

    Files.createSymbolicLink(folder.resolve("again"), folder);
    assertThatThrownBy(() -> wholeIds(maker, folder))
        .hasMessageEndingWith("again: it is a link to a folder that holds it");
  }

  private static List<String> wholeIds(JobMaker maker, Path... files) {
    List<String> names = Stream.of(files).map(Path::toString).toList();
    var ids = new ArrayList<String>();
    try (var jobs = new JobFiles(names, InputStream.nullInputStream(), true, maker)) {
      jobs.forEachRemaining(each -> ids.add(each.job().id()));
    }
    return ids;
  }

  private static NewJob whole(Path file, Format format) {
    try (var jobs =
        new JobFiles(
            List.of(file.toString()), InputStream.nullInputStream(), true, maker(format, null))) {
      return jobs.next().job();
    }
  }

  private static JobMaker maker(Format format, String idField) {
    return new JobMaker(format, idField, null, null);
  }

  private static List<String> ids(String text) {
    return read(text).stream().map(job -> job.substring(0, job.indexOf(' '))).toList();
  }

  private static List<String> payloads(String text, Format format) {
    return read(text.getBytes(UTF_8), maker(format, null)).stream()
        .map(job -> job.substring(job.indexOf(' ') + 1))
        .toList();
  }

  private static List<String> read(String text) {
    return read(text.getBytes(UTF_8), maker(Format.JSON, null));
  }

  /** Each job as its id, a space and its payload. */
  private static List<String> read(byte[] input, JobMaker maker) {
    var jobs = new ArrayList<String>();
    try (var files = new JobFiles(List.of("-"), new ByteArrayInputStream(input), false, maker)) {
      files.forEachRemaining(
          each -> jobs.add(each.job().id() + " " + new String(each.job().payload(), UTF_8)));
    }
    return jobs;
  }
}
