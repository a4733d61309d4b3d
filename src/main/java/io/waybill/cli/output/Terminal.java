package io.waybill.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.runtime.text.Replies;
import io.waybill.runtime.text.Texts;
import java.io.BufferedOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.util.concurrent.TimeUnit;

/**
 * A command's streams, in UTF-8 whatever the locale. Answers go to standard output, and everything
 * else to standard error. Every line is made safe here, so that no job can steer a terminal.
 */
public final class Terminal {
  private static final long PROGRESS_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final String CLEAR_LINE = "\r\033[K";

  private final InputStream in;
  private final OutputStream out;
  private final PrintStream err;
  private final boolean interactive;
  private long progressAt = System.nanoTime();
  private boolean showsProgress;

  /** {@code interactive} says that a person watches standard error. */
  public Terminal(InputStream in, OutputStream out, OutputStream err, boolean interactive) {
    this.in = in;
    this.out = new BufferedOutputStream(out, 64 * 1024);
    this.err = new PrintStream(err, true, UTF_8);
    this.interactive = interactive;
  }

  boolean isInteractive() {
    return interactive;
  }

  public InputStream in() {
    return in;
  }

  /** Standard output, for a table. On a screen, it loses what could steer that. */
  @SuppressWarnings("SystemConsoleNull") // Only Java 22 to 24 give a console for a pipe.
  public OutputStream out() {
    boolean screen = interactive && System.console() != null;
    return new FilterOutputStream(out) {
      private int last;

      @Override
      public void write(int each) {
        int b = each & 0xFF;
        boolean steers =
            (b < ' ' && b != '\n' && b != '\r' && b != '\t') || (last == 0xC2 && b < 0xA0);
        // After 0xC2, this byte completes a printable character.
        int shown = !screen || !steers ? b : last == 0xC2 ? 0xBF : '?';
        last = b;
        clearProgress();
        try {
          Terminal.this.out.write(shown);
        } catch (IOException e) {
          throw new OutputFailure(e);
        }
      }
    };
  }

  public void line(String text) {
    write(Texts.oneLine(text).getBytes(UTF_8));
  }

  public void json(Object reply) {
    write(Replies.json(reply));
  }

  private synchronized void write(byte[] line) {
    clearProgress();
    try {
      out.write(line);
      out.write('\n');
    } catch (IOException e) {
      throw new OutputFailure(e);
    }
  }

  public synchronized void note(String text) {
    flush();
    clearProgress();
    err.println("waybill: " + Texts.oneLine(text));
  }

  /** A line that the next one replaces, for a person only. */
  public synchronized void progress(String text) {
    if (interactive && System.nanoTime() - progressAt > PROGRESS_NANOS) {
      // With wrapping off, since only the last line of a longer text would be replaced.
      err.print(CLEAR_LINE + "\033[?7l" + text + "\033[?7h");
      progressAt = System.nanoTime();
      showsProgress = true;
    }
  }

  public synchronized void flush() {
    try {
      out.flush();
    } catch (IOException e) {
      throw new OutputFailure(e);
    }
  }

  public PrintStream err() {
    return err;
  }

  private void clearProgress() {
    if (showsProgress) {
      err.print(CLEAR_LINE);
      showsProgress = false;
    }
  }

  /** Standard output is closed, or its disk is full. */
  public static final class OutputFailure extends UncheckedIOException {
    private static final long serialVersionUID = 1L;

    OutputFailure(IOException cause) {
      super(cause);
    }
  }
}
