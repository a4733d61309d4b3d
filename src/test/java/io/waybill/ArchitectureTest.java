package io.waybill;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
  private static final JavaClasses SOURCE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.waybill");

  @ParameterizedTest
  @CsvSource({
    "job, api",
    "runtime, api job",
    "ledger, api job runtime",
    "broker, api job runtime",
    "worker, api job runtime ledger broker",
    "model, api job runtime ledger",
    "ops, api job runtime ledger broker worker",
    "http, api job runtime ledger broker worker ops",
    "app, api job runtime ledger broker worker model ops http",
    "cli, api job runtime ledger broker worker model ops http app",
    "testkit, api job runtime ledger broker worker",
    "spring, api job runtime",
    "example, api"
  })
  void packageUsesOnlyWhatLiesBelowIt(String name, String below) {
    String[] allowed =
        Arrays.stream((name + " " + below).split(" ", -1))
            .map(each -> "io.waybill." + each + "..")
            .toArray(String[]::new);
    noClasses()
        .that()
        .resideInAPackage("io.waybill." + name + "..")
        .should()
        .dependOnClassesThat(resideInAPackage("io.waybill..").and(resideOutsideOfPackages(allowed)))
        .check(SOURCE);
  }

  @Test
  void apiNeedsOnlyTheJdk() {
    classes()
        .that()
        .resideInAPackage("io.waybill.api")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage("java..", "io.waybill.api", "org.jspecify..")
        .check(SOURCE);
  }

  @Test
  void jobPackageHasNoRouteLogThreadOrFile() {
    noClasses()
        .that()
        .resideInAPackage("io.waybill.job")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.apache.camel..", "org.slf4j..", "java.util.concurrent..", "java.nio.file..")
        .check(SOURCE);
  }

  @Test
  void onlyTheBrokerPackageKnowsRabbitMq() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.waybill.broker")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("com.rabbitmq..", "org.springframework.amqp..")
        .check(SOURCE);
  }

  @Test
  void onlyTheLedgerPackageRunsSql() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.waybill.ledger")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("java.sql..", "org.postgresql..")
        .check(SOURCE);
  }
}
