package io.waybill.call.model;

import java.util.Arrays;
import java.util.Optional;

/** The only paths that a job can choose. */
enum Api {
  CHAT("/chat/completions", "choices"),
  EMBEDDINGS("/embeddings", "data"),
  COMPLETIONS("/completions", "choices"),
  RESPONSES("/responses", "output"),
  MODERATIONS("/moderations", "results");

  /** Below the server's base URL. */
  final String path;

  /** The list that every real reply has. */
  final String answers;

  Api(String path, String answers) {
    this.path = path;
    this.answers = answers;
  }

  /** For the {@code url} of a Batch line. Azure's files leave out the version. */
  static Optional<Api> ofUrl(String url) {
    return Arrays.stream(values())
        .filter(api -> url.equals("/v1" + api.path) || url.equals(api.path))
        .findFirst();
  }

  boolean generates() {
    return this != EMBEDDINGS && this != MODERATIONS;
  }
}
