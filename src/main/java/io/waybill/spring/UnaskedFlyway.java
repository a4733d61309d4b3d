package io.waybill.spring;

import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.ClassUtils;

/**
 * Spring Boot takes Waybill's Flyway for the host's, and then refuses a schema that has tables and
 * no history. This withdraws Boot's Flyway from a host that shows no sign of using it. A default
 * for {@code spring.flyway.enabled} would be read before the host's beans are known, and so would
 * skip migrations that are set up in code.
 */
final class UnaskedFlyway implements ApplicationContextInitializer<ConfigurableApplicationContext> {
  private static final Logger LOG = LoggerFactory.getLogger(UnaskedFlyway.class);
  private static final String BOOT = "org.springframework.boot.";
  private static final String FLYWAY = "flyway";
  private static final String MIGRATOR = "flywayInitializer";

  @Override
  public void initialize(ConfigurableApplicationContext context) {
    // It runs once every bean is defined, and before Boot makes others depend on these two.
    context.addBeanFactoryPostProcessor(
        beans -> {
          if (beans instanceof BeanDefinitionRegistry registry
              && isBoots(beans, FLYWAY)
              && isBoots(beans, MIGRATOR)
              && !context.getResource("classpath:db/migration").exists()
              && !hasFlywaySetting(context)
              && !hasFlywayBean(beans)) {
            registry.removeBeanDefinition(MIGRATOR);
            registry.removeBeanDefinition(FLYWAY);
            LOG.info(
                "Spring Boot's Flyway is left out, because the application has no db/migration and"
                    + " no Flyway setting or bean; spring.flyway.enabled=true keeps it");
          }
        });
  }

  private static boolean hasFlywaySetting(ConfigurableApplicationContext context) {
    return BootSettings.names(context)
        .map(name -> name.toLowerCase(Locale.ROOT).replace('_', '.'))
        .anyMatch(name -> name.startsWith("spring.flyway."));
  }

  private static boolean hasFlywayBean(ConfigurableListableBeanFactory beans) {
    return Arrays.stream(beans.getBeanDefinitionNames())
        .filter(name -> !isBoots(beans, name))
        .anyMatch(name -> isFlyways(beans.getType(name, false)));
  }

  /** Such as a migration, a callback, or Boot's customizer or strategy. */
  private static boolean isFlyways(@Nullable Class<?> type) {
    return type != null
        && ClassUtils.getAllInterfacesForClassAsSet(type).stream()
            .map(Class::getName)
            .anyMatch(
                name ->
                    name.startsWith("org.flywaydb.")
                        || (name.startsWith(BOOT) && name.contains(".flyway.")));
  }

  private static boolean isBoots(ConfigurableListableBeanFactory beans, String name) {
    if (!beans.containsBeanDefinition(name)) {
      return false;
    }
    BeanDefinition bean = beans.getBeanDefinition(name);
    return Stream.of(bean.getFactoryBeanName(), bean.getBeanClassName())
        .filter(Objects::nonNull)
        .anyMatch(maker -> maker.startsWith(BOOT));
  }
}
