package io.waybill.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.cli.Cli;
import io.waybill.support.Child;
import io.waybill.support.Patience;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Follows a page of the manual in one bash, as its reader would.
 *
 * <p>It runs each {@code sh} block. If a {@code text} block follows, each of its lines must then
 * appear, where {@code ...} stands for anything. A {@code text passing} block shows a state that
 * soon ends, and is not checked. To save starting a JVM for each, the short {@code waybill}
 * commands run in this one.
 */
final class Reader implements AutoCloseable {
  /** Takes over a command of the page. */
  interface Substitute {
    boolean took(String command) throws Exception;
  }

  private static final Pattern BLOCK =
      Pattern.compile("(?ms)^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?");
  private static final Pattern COMMAND = Pattern.compile("(?m)^.*<<'END'\n(?s:.*?)^END$|^.+$");
  private static final Pattern SHORT =
      Pattern.compile("(?:echo '(.*)' \\| )?waybill (?!dev)(.*?)(?: +#.*)?");
  private static final Pattern ONLY_LOOKS =
      Pattern.compile("(waybill (show|list|signals|results|usage)|cat \\w).*");

  /** Times, channels with their tags, and names that differ from run to run. */
  private static final Pattern VARIES =
      Pattern.compile(
          "\\d{4}-\\d\\d-\\d\\dT[\\d:.]+Z|\\S+#\\d+/ch\\d+ +\\d+|cli:\\S+|batch_\\p{XDigit}{8}"
              + "|:\\d+(?=/#/sign-in)");

  private final Path screen;
  private final Path status;
  private final Process bash;
  private final Writer keyboard;
  private final Callable<Cli> cli;
  private final Substitute substitute;

  Reader(Path folder, Map<String, String> environment, Callable<Cli> cli, Substitute substitute)
      throws IOException {
    this.cli = cli;
    this.substitute = substitute;
    screen = Files.createFile(folder.resolve(".screen"));
    status = folder.resolve(".status");
    var builder = new ProcessBuilder("bash").directory(folder.toFile()).redirectErrorStream(true);
    builder.environment().keySet().removeIf(name -> name.matches("WAYBILL_(?!SERVICES_).*"));
    builder.environment().putAll(environment);
    bash = builder.redirectOutput(ProcessBuilder.Redirect.appendTo(screen.toFile())).start();
    keyboard = bash.outputWriter(UTF_8);
  }

  /** The file that holds all that the reader has seen. */
  Path screen() {
    return screen;
  }

  void follow(String page) throws Exception {
    List<MatchResult> blocks = BLOCK.matcher(page).results().toList();
    assertThat(blocks).as("the page's commands").isNotEmpty();
    for (MatchResult block : blocks) {
      int from = seen().length();
      List<String> commands =
          COMMAND.matcher(block.group(1)).results().map(MatchResult::group).toList();
      for (String command : commands) {
        type(command);
      }
      if (block.group(2) != null) {
        await(block.group(2), from, commands.get(commands.size() - 1));
      }
    }
  }

  /** Runs a command that must succeed. */
  void type(String command) throws Exception {
    Matcher waybill = SHORT.matcher(command);
    if (waybill.matches()) {
      String input = waybill.group(1) == null ? "" : waybill.group(1);
      Child.Exit exit = cli.call().feed(input, waybill.group(2).replace("'", "").split(" "));
      Files.writeString(screen, exit.orFail() + exit.err(), APPEND);
    } else if (!substitute.took(command)) {
      Files.writeString(status, "");
      keyboard.append("{ %s\n} </dev/null; echo $? > '%s'\n".formatted(command, status)).flush();
      Patience.until(command, () -> Files.size(status) > 0);
      assertThat(status).as("the exit code of %s, after:%n%s", command, seen()).hasContent("0");
    }
  }

  /** A reader repeats a command that only looks, until the job has got that far. */
  private void await(String expected, int from, String last) throws IOException {
    try {
      Patience.until(
          "the page's output",
          () -> {
            boolean shown = missing(expected, seen().substring(from)).isEmpty();
            if (!shown && ONLY_LOOKS.matcher(last).matches()) {
              type(last);
            }
            return shown;
          });
    } catch (AssertionError e) {
      String shown = seen().substring(from);
      String end = shown.substring(Math.max(0, shown.length() - 6000));
      throw new AssertionError(missing(expected, shown) + " did not appear in:\n" + end, e);
    }
  }

  private static List<String> missing(String expected, String shown) {
    String steady = steady(shown);
    return expected.lines().filter(line -> !pattern(line).matcher(steady).find()).toList();
  }

  private static Pattern pattern(String line) {
    return Pattern.compile(
        Arrays.stream(steady(line).split("\\.\\.\\.", -1))
            .map(part -> Pattern.quote(part.strip()))
            .collect(joining(".*")));
  }

  private static String steady(String text) {
    return VARIES.matcher(text).replaceAll("").replaceAll(" +", " ");
  }

  private String seen() throws IOException {
    return new String(Files.readAllBytes(screen), UTF_8);
  }

  @Override
  public void close() {
    bash.children().forEach(ProcessHandle::destroyForcibly);
    bash.destroyForcibly().onExit().join();
  }
}
