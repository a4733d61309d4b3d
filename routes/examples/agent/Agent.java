import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.waybill.api.Job;
import io.waybill.api.JobFunction;
import io.waybill.api.PermanentFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** A model works on the files of one folder. It reads freely, and a person approves each write. */
public class Agent implements JobFunction<Agent.Task, String> {
  /** The job's payload. */
  public record Task(String text) {
    public Task {
      if (text == null) {
        throw new IllegalArgumentException("a task needs a text");
      }
    }
  }

  private static final List<Object> TOOLS =
      List.of(
          tool("list", "Gives the names of the files."),
          tool("read", "Gives the text of a file.", "file"),
          tool("write", "Makes or replaces a file, if a person approves.", "file", "text"));

  private final ObjectMapper json = new ObjectMapper();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Path folder;

  public Agent(String folder) {
    this.folder = Path.of(folder);
  }

  /** After a wait or a crash this runs again, and the recorded calls rebuild the conversation. */
  @Override
  public String run(Job job, Task task) throws Exception {
    List<Object> messages = new ArrayList<>();
    messages.add(Map.of("role", "user", "content", task.text()));

    for (int turn = 1; turn <= 20; turn++) {
      Map<String, ?> request = Map.of("messages", messages, "tools", TOOLS);
      JsonNode reply = job.model("turn-" + turn, request, JsonNode.class).at("/choices/0/message");
      if (reply.path("tool_calls").isEmpty()) {
        return reply.path("content").asText();
      }
      messages.add(reply);

      List<Future<Object>> answers = new ArrayList<>();
      for (JsonNode call : reply.get("tool_calls")) {
        // Each call is named by its position, since some servers give them all the same id.
        String name = turn + "." + (answers.size() + 1);
        answers.add(threads.submit(() -> answer(job, name, call)));
      }
      for (Future<Object> answer : answers) {
        messages.add(answer.get());
      }
    }
    throw new PermanentFailure("the model had no answer after 20 turns");
  }

  private Object answer(Job job, String name, JsonNode call) {
    String tool = call.at("/function/name").asText();
    String arguments = call.at("/function/arguments").asText();
    String content =
        tool.equals("write") && !job.approved("approval-" + name, "write " + arguments)
            ? "A person has refused this write."
            : job.step("tool-" + name, String.class, () -> use(tool, arguments));
    return Map.of("role", "tool", "tool_call_id", call.path("id").asText(), "content", content);
  }

  /** A mistake is told to the model, which can mend it. Thrown, it would fail the attempt. */
  private String use(String tool, String arguments) {
    try {
      JsonNode given = json.readTree(arguments);
      return switch (tool) {
        case "list" -> list();
        case "read" -> Files.readString(file(given));
        case "write" -> {
          Files.writeString(file(given), given.required("text").asText());
          yield "Written.";
        }
        default -> "There is no such tool.";
      };
    } catch (IOException | IllegalArgumentException e) {
      return "That failed: " + e;
    }
  }

  private String list() throws IOException {
    try (var files = Files.list(folder)) {
      return files.map(Path::getFileName).sorted().toList().toString();
    }
  }

  /** The model chooses the name, so it must not lead out of the folder. */
  private Path file(JsonNode arguments) {
    String name = arguments.required("file").asText();
    if (!name.matches("\\w[\\w .-]*")) {
      throw new IllegalArgumentException("give a plain file name, with no folder");
    }
    return folder.resolve(name);
  }

  private static Object tool(String name, String description, String... strings) {
    Map<String, Object> properties = new HashMap<>();
    for (String parameter : strings) {
      properties.put(parameter, Map.of("type", "string"));
    }
    var schema = Map.of("type", "object", "properties", properties, "required", strings);
    var function = Map.of("name", name, "description", description, "parameters", schema);
    return Map.of("type", "function", "function", function);
  }
}
