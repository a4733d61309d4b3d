package io.waybill.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.cli.Cli;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** A browser beside the worker. */
abstract class ConsoleRig extends HttpRig {
  static Browser browser;

  @BeforeAll
  static void startBrowser() {
    browser = new Browser();
  }

  @AfterAll
  static void stopBrowser() {
    browser.close();
  }

  void signIn(String url) {
    browser.open(new Cli(rig).run("console", "--url", url).orFail().strip());
    browser.await("#account", "Sign out");
  }

  void openQueue(String name) {
    browser.open(http.url() + "/#/queues/" + name);
    browser.await("h1", name);
  }

  /** Leaves screenshots of the page as it is, and as a phone in dark mode shows it. */
  static void lookAt(String name) throws Exception {
    browser.screenshot(name);
    try (var phone = browser.becomeDarkPhone()) {
      assertFitsAPhone();
      browser.screenshot(name + "-phone");
    }
  }

  static void assertFitsAPhone() {
    assertThat((Long) browser.run("return document.documentElement.scrollWidth"))
        .isLessThanOrEqualTo(360);
    assertThat(browser.texts("main img")).isEmpty();
  }
}
