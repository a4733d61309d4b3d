package io.waybill.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import io.waybill.job.Limits;
import io.waybill.job.payload.Content;
import io.waybill.job.payload.Footprint;
import io.waybill.job.payload.Format;
import io.waybill.job.payload.JsonCopy;
import io.waybill.job.submit.Input;
import io.waybill.ops.submit.JobMaker;
import io.waybill.ops.submit.JobReader;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Json;
import io.waybill.runtime.text.SchemaFile;
import io.waybill.runtime.text.Utf8;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;

/** JSON as payloads, in files of jobs, and as schemas. The reference is Jackson's tree. */
final class JsonTargets {
  static final List<Target> ALL =
      List.of(
          Target.of(
              "json",
              Target.WRITTEN,
              JsonTargets::json,
              "{\"b\": [1, 2.50, -3e2, true, null], \"a\": {\"Aa\": \"é\\n\\ud83d\\ude80\", \"BB\": {}}}",
              " [[], {\"k\": 0.0}, \"\", 12345678901234567890] ",
              "\"text\""),
          Target.of(
              "jobs",
              Target.WRITTEN,
              JsonTargets::jobs,
              "json\n\n\n{\"id\": 7.0, \"n\": [1]}\n{\"custom_id\": \"b\"}\n[1]\n[1]\n",
              "json\nkey\nowner\n[\n{\"key\": \"a\", \"owner\": \"ann\"},\n{\"key\": 2, \"owner\": 3}]",
              "text\n\n\n\uFEFF\"one\"\n\"two\\n\" {\"a\": null}"),
          Target.of(
              "schema",
              Target.TYPED,
              JsonTargets::schema,
              """
              {"type":"object","required":["a"],"properties":{"a":{"$ref":"#/$defs/n"},"b":{"$ref":"#"}},"$defs":{"n":{"type":"integer","minimum":1,"multipleOf":2}}}
              {"a": 4, "b": {"a": 0.5}}""",
              """
              {"items":{"anyOf":[{"enum":[1,"a"]},{"const":2.5},{"type":"string","maxLength":9,"pattern":"^(a|b)*$"}]},"uniqueItems":true}
              [1, "abab", 2.5, "c"]"""));

  private JsonTargets() {}

  private static void json(Sample sample) throws Exception {
    byte[] json = sample.rest();
    byte[] digest = Content.valueDigest(json);
    assertThat(Footprint.ofJson(json)).isNotNegative();
    JsonNode tree = tree(json);
    byte[] copy;
    try {
      copy = JsonCopy.of(json);
    } catch (IOException refusal) {
      assertThat(tree == null || !Utf8.isValid(json)).as("%s", refusal).isTrue();
      throw new BadInput(Json.problem(refusal));
    }
    assertThat(tree).isNotNull().isEqualTo(tree(copy));
    assertThat(JsonCopy.of(copy)).isEqualTo(copy);
    assertThat(Content.valueDigest(copy)).isEqualTo(digest);
    byte[] sorted =
        Json.MAPPER.writer().with(JsonNodeFeature.WRITE_PROPERTIES_SORTED).writeValueAsBytes(tree);
    if (tree(sorted) != null) {
      assertThat(Content.valueDigest(sorted)).isEqualTo(digest);
    }
  }

  private static void jobs(Sample sample) throws Exception {
    Format format = sample.choice(List.of(Format.values()));
    JobMaker maker = new JobMaker(format, sample.option(), null, null).tenantFrom(sample.option());
    JobReader jobs = new JobReader("file", new ByteArrayInputStream(sample.rest()), maker);
    while (jobs.hasNext()) {
      Input job = jobs.next();
      assertThat(Limits.idProblem(job.job().id())).isNull();
      if (format == Format.JSON) {
        assertThat(tree(job.job().payload())).as("what a worker reads").isNotNull();
      }
    }
  }

  private static void schema(Sample sample) throws Exception {
    JsonNode source = tree(sample.lineBytes());
    JsonNode value = tree(sample.rest());
    if (source != null && value != null) {
      SchemaFile schema = new SchemaFile(source);
      Target.unrefused(() -> schema.mismatch(value)).ifPresent(Target::checkNoAccident);
    }
  }

  /** Null if it is not JSON. */
  private static JsonNode tree(byte[] json) {
    try {
      return Json.MAPPER.readValue(json, JsonNode.class);
    } catch (IOException notJson) {
      return null;
    }
  }
}
