package io.waybill.call.model;

import io.waybill.runtime.text.BadInput;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The only APIs that a step or a job can choose. */
final class Apis {
  static final Api.ForSteps CHAT = new ChatApi();
  static final Api.ForSteps RESPONSES = new ResponsesApi();
  static final Api.ForSteps EMBEDDINGS = new EmbeddingsApi();
  static final Api.ForSteps MESSAGES = new MessagesApi();

  /** Those that the {@code url} of a Batch line can name. */
  static final List<Api> OF_LINES =
      List.of(CHAT, EMBEDDINGS, new CompletionsApi(), RESPONSES, new ModerationsApi());

  private Apis() {}

  /** {@code setting} names the option or the setting that holds {@code word}. */
  static Api.ForSteps named(String setting, String word) {
    return Stream.of(CHAT, RESPONSES, EMBEDDINGS, MESSAGES)
        .filter(api -> api.word().equals(word))
        .findFirst()
        .orElseThrow(
            () ->
                new BadInput(
                    setting + " is '" + word + "'; write chat, responses, embeddings or messages"));
  }

  /** For the {@code url} of a Batch line. Azure's files leave out the version. */
  static Optional<Api> ofUrl(String url) {
    return OF_LINES.stream()
        .filter(api -> url.equals("/v1" + api.path()) || url.equals(api.path()))
        .findFirst();
  }

  /** For a path that a request has had. */
  static Api ofPath(String path) {
    return path.equals(MESSAGES.path()) ? MESSAGES : ofUrl(path).orElseThrow();
  }
}
