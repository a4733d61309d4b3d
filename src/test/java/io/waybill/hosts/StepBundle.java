package io.waybill.hosts;

import io.waybill.api.PermanentFailure;
import io.waybill.api.Step;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;

/** A user's bundle. Its step notes each run in a file, and waits for the file that a job names. */
public final class StepBundle implements BundleActivator, Step {
  static final String RUNS = "runs.txt";
  static final String CLOSING = "closing";

  private volatile boolean closed;

  @Override
  public void start(BundleContext bundle) {
    bundle.registerService(Step.class, this, FrameworkUtil.asDictionary(Map.of(NAME, "greeter")));
  }

  /** While the file {@link #CLOSING} exists, this lingers with the step closed and registered. */
  @Override
  public void stop(BundleContext bundle) throws InterruptedException {
    while (Files.exists(Path.of(CLOSING))) {
      closed = true;
      Thread.sleep(50);
    }
  }

  @Override
  public Object run(Job job) throws IOException, InterruptedException {
    Files.writeString(
        Path.of(RUNS), job.id() + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    Map<?, ?> fields = (Map<?, ?>) job.body();
    while (fields.get("after") instanceof String gate && !Files.exists(Path.of(gate))) {
      if (closed) {
        throw new IOException("the client is closed");
      }
      Thread.sleep(50);
    }
    if (fields.containsKey("bad")) {
      throw new PermanentFailure("a bad job");
    }
    return "hello " + job.id();
  }

  static Path build(Path jar) throws IOException {
    Manifest manifest = new Manifest();
    Map.of(
            "Manifest-Version", "1.0",
            "Bundle-ManifestVersion", "2",
            "Bundle-SymbolicName", "greeter",
            "Bundle-Activator", StepBundle.class.getName(),
            "Import-Package", "io.waybill.api,org.osgi.framework")
        .forEach(manifest.getMainAttributes()::putValue);
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest);
        InputStream code = StepBundle.class.getResourceAsStream("StepBundle.class")) {
      out.putNextEntry(new JarEntry("io/waybill/hosts/StepBundle.class"));
      code.transferTo(out);
    }
    return jar;
  }
}
