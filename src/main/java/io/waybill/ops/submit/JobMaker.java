package io.waybill.ops.submit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.job.Limits;
import io.waybill.job.payload.Content;
import io.waybill.job.payload.Format;
import io.waybill.job.submit.Due;
import io.waybill.job.submit.Membership;
import io.waybill.job.submit.NewJob;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Json;
import io.waybill.runtime.text.Replies;
import io.waybill.runtime.text.Utf8;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives the payloads of one submit their ids, due time and expiry. */
public final class JobMaker {
  private static final List<String> USUAL_ID_FIELDS = List.of("id", "custom_id");
  private static final int DERIVED_ID_BYTES = 16;

  private final Format format;
  private final @Nullable String idField;
  private final @Nullable Due due;
  private final @Nullable Duration ttl;
  private List<String> idFields;
  private BiFunction<byte[], Membership, String> otherwise = this::derivedId;
  private Membership membership = Membership.NONE;
  private @Nullable String tenantField;
  private long made;

  /** By the first eight bytes of the digest, which keeps a million of them small. */
  private final Map<Long, Integer> occurrences = new HashMap<>();

  /** {@code idField} is a field that every job must have; null takes the usual ones, if any. */
  public JobMaker(
      Format format, @Nullable String idField, @Nullable Due due, @Nullable Duration ttl) {
    this.format = format;
    this.idField = idField;
    this.due = due;
    this.ttl = ttl;
    this.idFields = idField == null ? USUAL_ID_FIELDS : List.of(idField);
  }

  /** A job with no id of its own is called {@code KEY-N}, by its place in the input. */
  public JobMaker numberedAfter(String key) {
    String prefix = Limits.checkId(key) + "-";
    otherwise = (payload, own) -> own.scoped(prefix + made);
    return this;
  }

  /** Every job gets this membership. */
  public JobMaker tied(Membership to) {
    membership = to;
    return this;
  }

  /** Each job names its tenant in that field, unless it is null. */
  public JobMaker tenantFrom(@Nullable String field) {
    tenantField = field;
    return this;
  }

  /** The one job is called {@code id}, whatever its fields. */
  void name(String id) {
    Limits.checkId(id);
    idFields = List.of();
    otherwise = (payload, own) -> id;
  }

  /** A whole body as one job, for a queue that {@link #takesPlainText}. */
  NewJob fromBody(byte[] content) {
    return make(
        format == Format.TEXT ? text(content, "the body is not UTF-8 text") : content, Map.of());
  }

  /** A whole file as one job: {@code {"name", "text"}} for a JSON queue, else its content. */
  NewJob fromFile(String name, byte[] content) {
    Limits.checkSize("file", content.length);
    Map<String, String> fields = Map.of("name", name);
    if (format == Format.BYTES) {
      return make(content, fields);
    }
    byte[] text = text(content, "the file is not UTF-8 text; save it as UTF-8");
    return make(
        format == Format.TEXT
            ? text
            : Replies.json(
                Json.MAPPER
                    .createObjectNode()
                    .put("name", name)
                    .put("text", new String(text, UTF_8))),
        fields);
  }

  /** Whether a file's name becomes part of its job. */
  boolean usesFileNames() {
    return format == Format.JSON || idFields.contains("name");
  }

  /** Whether a JSON string stands for its characters, without the quotes. */
  boolean takesPlainText() {
    return format != Format.JSON;
  }

  NewJob fromText(String text) {
    return make(Utf8.bytes(text), Map.of());
  }

  /** What the field would be taken for, or null if it is only part of the payload. */
  @Nullable String useOf(String field) {
    return field.equals(tenantField) ? "tenant" : idFields.contains(field) ? "id" : null;
  }

  /** The fields that every job must have, and those of the usual ones that are {@code present}. */
  List<String> namingFields(Predicate<String> present) {
    return Stream.concat(
            Stream.ofNullable(tenantField),
            idFields.stream().filter(field -> idField != null || present.test(field)))
        .toList();
  }

  NewJob make(byte[] payload, Map<String, String> fields) {
    Limits.checkSize("payload", payload.length);
    made++;
    Membership own =
        tenantField == null
            ? membership
            : membership.forTenant(required(fields, tenantField, "tenant"));
    String id =
        idField != null
            ? required(fields, idField, "id")
            : idFields.stream()
                .map(fields::get)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseGet(() -> otherwise.apply(payload, own));
    return new NewJob(id, payload, null, due, ttl).tied(own);
  }

  private static String required(Map<String, String> fields, String field, String what) {
    String value = fields.get(field);
    if (value == null) {
      throw new BadInput("the job has no field '" + field + "' to take its " + what + " from");
    }
    return value;
  }

  /** {@code content} without its byte order mark. */
  private static byte[] text(byte[] content, String ifNot) {
    if (!Utf8.isValid(content)) {
      throw new BadInput(ifNot);
    }
    boolean marked = new String(content, 0, Math.min(3, content.length), UTF_8).equals("\uFEFF");
    return marked ? Arrays.copyOfRange(content, 3, content.length) : content;
  }

  /** Must never change: a submit that is run again relies on it to add nothing. */
  private String derivedId(byte[] payload, Membership own) {
    byte[] digest = Content.valueDigest(payload);
    int occurrence = occurrences.merge(ByteBuffer.wrap(digest).getLong(), 1, Integer::sum);
    String id = own.scoped(HexFormat.of().formatHex(digest, 0, DERIVED_ID_BYTES));
    return occurrence == 1 ? id : id + "-" + occurrence;
  }
}
