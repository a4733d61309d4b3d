package io.waybill.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.Database;
import io.waybill.support.Servers;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.flyway.FlywayConfigurationCustomizer;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.DefaultResourceLoader;

/** What Waybill's Flyway does to a Spring Boot application that has a {@code DataSource}. */
class SpringBootIT {
  private final Database db = Servers.shared().freshDatabase();
  @TempDir Path folder;

  @EnableAutoConfiguration
  static class Host {}

  static class FlywayInCode {
    @Bean
    FlywayConfigurationCustomizer scripts(Environment settings) {
      return flyway -> flyway.locations(settings.getRequiredProperty("scripts"));
    }
  }

  @AfterEach
  void dropDatabase() throws Exception {
    db.close();
  }

  @Test
  void hostWithTablesAndNoFlywayStartsAndGetsNoHistory() {
    db.execute("create table mine (n int)");
    host().run().close();
    assertThat(tables()).containsExactly("mine");
  }

  @Test
  void hostsScriptsInTheUsualPlaceRun() throws Exception {
    script("db/migration");
    try (URLClassLoader loader =
        new URLClassLoader(new URL[] {folder.toUri().toURL()}, getClass().getClassLoader())) {
      host().resourceLoader(new DefaultResourceLoader(loader)).run().close();
    }
    assertThat(tables()).contains("mine");
  }

  @Test
  void hostsScriptsThatAVariableNamesRun() throws Exception {
    StandardEnvironment environment = new StandardEnvironment();
    String name = StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;
    Map<String, Object> variables = Map.of("SPRING_FLYWAY_LOCATIONS", script("sql"));
    environment
        .getPropertySources()
        .replace(name, new SystemEnvironmentPropertySource(name, variables));
    host().environment(environment).run().close();
    assertThat(tables()).contains("mine");
  }

  @Test
  void hostsScriptsThatABeanNamesRun() throws Exception {
    host().sources(FlywayInCode.class).properties(Map.of("scripts", script("sql"))).run().close();
    assertThat(tables()).contains("mine");
  }

  private SpringApplicationBuilder host() {
    URI url = URI.create(db.url());
    String[] login = url.getUserInfo().split(":", 2);
    return new SpringApplicationBuilder(Host.class)
        .bannerMode(Banner.Mode.OFF)
        .registerShutdownHook(false)
        .properties(
            "spring.datasource.url=jdbc:postgresql://%s:%d%s"
                .formatted(url.getHost(), url.getPort(), url.getPath()),
            "spring.datasource.username=" + login[0],
            "spring.datasource.password=" + login[1]);
  }

  private String script(String place) throws Exception {
    Path scripts = Files.createDirectories(folder.resolve(place));
    Files.writeString(scripts.resolve("V1__mine.sql"), "create table mine (n int)");
    return "filesystem:" + scripts;
  }

  private List<String> tables() {
    return db.column("select tablename from pg_tables where schemaname = 'public'");
  }
}
