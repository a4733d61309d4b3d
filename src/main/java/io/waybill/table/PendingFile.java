package io.waybill.table;

import io.waybill.runtime.text.BadInput;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.UUID;

/** A file that is written beside its target, and takes its place only when it is whole. */
final class PendingFile {
  private final Path target;
  private final Path partial;
  private final FileChannel channel;
  private final OutputStream out;

  PendingFile(Path file) throws IOException {
    boolean exists = Files.exists(file);
    target = exists ? file.toRealPath() : file;
    if (exists && !Files.isRegularFile(target)) {
      throw new BadInput("it is not a file");
    } else if (exists && !Files.isWritable(target)) {
      throw new AccessDeniedException(file.toString());
    }
    partial = target.resolveSibling(".waybill-" + UUID.randomUUID() + ".partial");
    channel = FileChannel.open(partial, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    out = new BufferedOutputStream(Channels.newOutputStream(channel), 1 << 16);
    try {
      partial.toFile().deleteOnExit();
    } catch (IllegalStateException exiting) {
      // A command that writes as it stops still discards the file itself.
    }
    PosixFileAttributeView rights =
        Files.getFileAttributeView(partial, PosixFileAttributeView.class);
    if (exists && rights != null) {
      rights.setPermissions(Files.getPosixFilePermissions(target));
    }
  }

  OutputStream out() {
    return out;
  }

  void commit() throws IOException {
    out.flush();
    channel.force(true);
    channel.close();
    Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
  }

  /** Does nothing after a commit. */
  void discard() throws IOException {
    channel.close();
    Files.deleteIfExists(partial);
  }
}
