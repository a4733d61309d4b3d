package io.waybill.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.runtime.text.BadInput;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/**
 * The classes of some {@code .java} files, compiled in memory, since their folder may be read-only.
 */
final class JavaSources extends ClassLoader {
  private final Map<String, ByteArrayOutputStream> classes = new HashMap<>();

  /** {@code parent} has the classes of {@code classPath}. */
  JavaSources(List<Path> sources, List<Path> classPath, ClassLoader parent) {
    super(parent);
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    DiagnosticCollector<JavaFileObject> said = new DiagnosticCollector<>();
    try (StandardJavaFileManager files =
        compiler.getStandardFileManager(said, Locale.ROOT, UTF_8)) {
      files.setLocationFromPaths(StandardLocation.CLASS_PATH, classPath);
      files.setLocationFromPaths(StandardLocation.SOURCE_PATH, List.of());
      List<String> options = List.of("-proc:none", "-parameters", "-g");
      var unused =
          compiler
              .getTask(
                  null,
                  intoMemory(files),
                  said,
                  options,
                  null,
                  files.getJavaFileObjectsFromPaths(sources))
              .call();
    } catch (IOException e) {
      throw new BadInput("cannot compile " + sources.get(0) + ": " + e);
    }
    for (Diagnostic<? extends JavaFileObject> each : said.getDiagnostics()) {
      if (each.getKind() == Diagnostic.Kind.ERROR) {
        String place =
            each.getSource() == null
                ? "the .java files"
                : each.getSource().getName() + ":" + each.getLineNumber();
        throw new BadInput(
            "cannot compile "
                + place
                + ": "
                + each.getMessage(Locale.ROOT).replaceAll("\\s+", " "));
      }
    }
  }

  /** Its own first, or an edit would lose to a class that was once compiled into {@code --lib}. */
  @Override
  protected synchronized Class<?> loadClass(String name, boolean resolve)
      throws ClassNotFoundException {
    ByteArrayOutputStream code = classes.get(name);
    if (code == null) {
      return super.loadClass(name, resolve);
    }
    Class<?> loaded = findLoadedClass(name);
    return loaded == null ? defineClass(name, code.toByteArray(), 0, code.size()) : loaded;
  }

  private JavaFileManager intoMemory(JavaFileManager files) {
    return new ForwardingJavaFileManager<>(files) {
      @Override
      public JavaFileObject getJavaFileForOutput(
          Location location, String name, JavaFileObject.Kind kind, FileObject source) {
        return new SimpleJavaFileObject(URI.create("memory:/class"), kind) {
          @Override
          public OutputStream openOutputStream() {
            return classes.computeIfAbsent(name, any -> new ByteArrayOutputStream());
          }
        };
      }
    };
  }
}
