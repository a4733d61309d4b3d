package io.waybill.table;

import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Says in one line which file could not be read or written, and why. */
final class FileErrors {
  private FileErrors() {}

  static BadInput reading(Path file, Exception cause) {
    return new BadInput("cannot read " + file + ": " + why(cause, "no such file"));
  }

  static BadInput writing(String target, Exception cause) {
    return new BadInput("cannot write " + target + ": " + why(cause, "no such folder"));
  }

  private static String why(Exception cause, String ifMissing) {
    if (cause instanceof NoSuchFileException) {
      return ifMissing;
    } else if (cause instanceof AccessDeniedException) {
      return "permission denied";
    } else if (cause instanceof CharacterCodingException) {
      return "it is not in the expected encoding; save it as UTF-8, or give --encoding, such as --encoding windows-1252";
    }
    return Texts.rootMessage(cause);
  }
}
