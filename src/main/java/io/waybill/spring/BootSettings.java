package io.waybill.spring;

import io.waybill.runtime.settings.SettingReader;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.EnumerablePropertySource;

/** Tells Waybill which properties Spring has. Camel only asks Spring for one exact name. */
final class BootSettings implements ApplicationContextInitializer<ConfigurableApplicationContext> {
  @Override
  public void initialize(ConfigurableApplicationContext context) {
    Supplier<List<String>> names = () -> names(context).toList();
    context.getBeanFactory().registerSingleton(SettingReader.HOST_NAMES, names);
  }

  /** As they were typed, those that win first. */
  static Stream<String> names(ConfigurableApplicationContext context) {
    return context.getEnvironment().getPropertySources().stream()
        .flatMap(
            source ->
                source instanceof EnumerablePropertySource<?> listed
                    ? Arrays.stream(listed.getPropertyNames())
                    : Stream.empty());
  }
}
