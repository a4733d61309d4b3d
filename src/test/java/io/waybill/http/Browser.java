package io.waybill.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.Rig;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.chrome.AddHasCdp;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.chromium.ChromiumDriverCommandExecutor;
import org.openqa.selenium.chromium.HasCdp;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.remote.RemoteExecuteMethod;
import org.openqa.selenium.remote.RemoteWebDriver;

/** Headless Chromium from the PATH, with a profile of its own and no background requests. */
final class Browser implements AutoCloseable {
  private final RemoteWebDriver driver;
  private final HasCdp devTools;

  Browser() {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(find("chromium", "chromium-browser", "google-chrome"))
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--window-size=1280,900");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    options.setCapability(ChromeOptions.LOGGING_PREFS, Map.of(LogType.BROWSER, "WARNING"));
    // Not ChromeDriver, which needs Selenium's downloader even when it has nothing to download.
    var service =
        new ChromeDriverService.Builder().usingDriverExecutable(find("chromedriver")).build();
    var cdp = new AddHasCdp();
    driver =
        new RemoteWebDriver(
            new ChromiumDriverCommandExecutor(service, cdp.getAdditionalCommands()), options);
    devTools = cdp.getImplementation(options, new RemoteExecuteMethod(driver));
  }

  void open(String url) {
    driver.get(url);
  }

  String url() {
    return driver.getCurrentUrl();
  }

  void reload() {
    driver.navigate().refresh();
  }

  Object run(String script) {
    return driver.executeScript(script);
  }

  /** The text of each match, read in one step, because the page may be updated at any time. */
  List<String> texts(String selector) {
    String script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)";
    return ((List<?>) driver.executeScript(script, selector))
        .stream().map(String::valueOf).toList();
  }

  void await(String selector, String... parts) {
    Rig.eventually(() -> assertThat(String.join("\n", texts(selector))).contains(parts));
  }

  void click(String selector) {
    driver.findElement(By.cssSelector(selector)).click();
  }

  /** Waits for the first button or link with that text under {@code selector}, and presses it. */
  void press(String selector, String text) {
    String script =
        "const found = [...document.querySelectorAll(arguments[0] + ' :is(a, button)')]"
            + ".find(e => e.textContent === arguments[1]); found?.click(); return found != null";
    Rig.eventually(
        () -> assertThat(driver.executeScript(script, selector, text)).as(text).isEqualTo(true));
  }

  void type(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
  }

  String focusedText() {
    return (String) run("return document.activeElement.textContent");
  }

  /** Until the result is closed. */
  AutoCloseable becomeDarkPhone() {
    devTools.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", 360, "height", 780, "deviceScaleFactor", 1, "mobile", false));
    devTools.executeCdpCommand(
        "Emulation.setEmulatedMedia",
        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", "dark"))));
    return () -> {
      devTools.executeCdpCommand("Emulation.clearDeviceMetricsOverride", Map.of());
      devTools.executeCdpCommand("Emulation.setEmulatedMedia", Map.of("features", List.of()));
    };
  }

  /**
   * Script errors, breaches of the content security policy and failed requests since last asked.
   */
  List<String> complaints() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .toList();
  }

  /** Has what the page saves go into {@code folder}. */
  void downloadTo(Path folder) {
    devTools.executeCdpCommand(
        "Browser.setDownloadBehavior",
        Map.of("behavior", "allow", "downloadPath", folder.toString()));
  }

  /** Leaves the whole page in {@code target/screenshots/NAME.png}, to be looked at. */
  void screenshot(String name) throws IOException {
    Path folder = Files.createDirectories(Path.of("target", "screenshots"));
    Object page =
        run(
            "return {x: 0, y: 0, width: innerWidth, height: document.documentElement.scrollHeight, scale: 1}");
    Map<String, Object> shot =
        devTools.executeCdpCommand(
            "Page.captureScreenshot", Map.of("clip", page, "captureBeyondViewport", true));
    Files.write(
        folder.resolve(name + ".png"), Base64.getDecoder().decode((String) shot.get("data")));
  }

  @Override
  public void close() {
    driver.quit();
  }

  private static File find(String... names) {
    return Stream.of(names)
        .flatMap(
            name ->
                Stream.of(System.getenv("PATH").split(File.pathSeparator))
                    .map(folder -> new File(folder, name)))
        .filter(File::canExecute)
        .findFirst()
        .orElseThrow(
            () ->
                new AssertionError(
                    "no " + names[0] + " on the PATH; install chromium and chromium-driver"));
  }
}
