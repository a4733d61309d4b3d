package io.waybill;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ArchitectureTest {
  private static final JavaClasses SOURCE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.waybill");

  @ParameterizedTest
  @CsvSource({
    "runtime, api",
    "job, api runtime.text",
    "table, api runtime",
    "trace, api runtime",
    "ledger, api job runtime",
    "broker, api job runtime",
    "attempt, api job runtime trace ledger",
    "camel, api job runtime attempt",
    "waiting, api job runtime trace ledger attempt camel",
    "dispatch, api job runtime trace ledger broker",
    "consume, api job runtime trace ledger broker attempt camel waiting",
    "maintenance, api job runtime ledger broker dispatch",
    "call, api job runtime trace table ledger attempt",
    "function, api job runtime trace ledger attempt waiting call",
    "worker, api job runtime trace ledger broker attempt camel dispatch consume maintenance call function",
    "ops, api job runtime trace table ledger broker dispatch worker",
    "http, api job runtime trace ledger dispatch function.remote worker ops",
    "app, api job runtime trace ledger broker attempt camel dispatch worker ops http",
    "ask, api job runtime table ledger call worker ops app",
    "cli, api job runtime trace table ledger worker ops http app ask",
    "karaf, api job runtime trace ledger attempt.body function worker app cli",
    "testkit, api job runtime ledger broker attempt consume call function worker",
    "spring, api runtime",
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
  void packagesFormNoCycle() {
    slices().matching("io.waybill.(**)").should().beFreeOfCycles().check(SOURCE);
  }

  /** Camel has a component, its endpoint and its producer know each other, so they count as one. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "job",
        "runtime",
        "broker",
        "attempt",
        "camel",
        "waiting",
        "dispatch",
        "consume",
        "maintenance",
        "ledger.checkpoints",
        "ledger.claim",
        "ledger.control",
        "ledger.dispatch",
        "ledger.letters",
        "ledger.queues",
        "ledger.removal",
        "ledger.submit",
        "ledger.waits",
        "ledger.workers",
        "ledger.reports",
        "ledger.calls",
        "call",
        "function",
        "table",
        "trace",
        "ops",
        "http",
        "ask"
      })
  void classesFormNoCycle(String name) {
    SliceAssignment topLevelClasses =
        new SliceAssignment() {
          @Override
          public SliceIdentifier getIdentifierOf(JavaClass type) {
            return type.getName().startsWith("io.waybill." + name + ".")
                ? SliceIdentifier.of(
                    type.getName()
                        .replaceFirst("\\$.*", "")
                        .replaceFirst("\\B(Endpoint|Producer)$", "Component"))
                : SliceIdentifier.ignore();
          }

          @Override
          public String getDescription() {
            return "the classes of " + name;
          }
        };
    slices().assignedFrom(topLevelClasses).should().beFreeOfCycles().check(SOURCE);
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
        .resideInAPackage("io.waybill.job..")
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
        .resideOutsideOfPackage("io.waybill.broker..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("com.rabbitmq..", "org.springframework.amqp..")
        .check(SOURCE);
  }

  @Test
  void onlyOneClassNeedsTheOpenTelemetrySdk() {
    noClasses()
        .that()
        .haveNameNotMatching("io.waybill.trace.Otlp\\b.*")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.opentelemetry.sdk..", "io.opentelemetry.exporter..")
        .check(SOURCE);
  }

  @Test
  void onlyTheLedgerPackageRunsSql() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.waybill.ledger..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("java.sql..", "org.postgresql..")
        .check(SOURCE);
  }
}
