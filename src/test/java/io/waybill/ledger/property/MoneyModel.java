package io.waybill.ledger.property;

import io.waybill.job.BudgetKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Budgets as docs/reference/tenants.md describes them. A call counts on the day of its start. */
final class MoneyModel {
  private static final String EVERY_TENANT = BudgetKey.ofTenant("*").text();

  private final Model model;
  private final Map<String, Integer> amounts = new TreeMap<>();

  MoneyModel(Model model) {
    this.model = model;
  }

  void setBudget(String key, @Nullable Integer amount) {
    amounts.compute(key, (any, old) -> amount);
  }

  List<BudgetKey> budgets() {
    return amounts.keySet().stream().map(BudgetKey::new).toList();
  }

  /** The keys of the budgets that apply to a job. */
  List<String> over(ModelJob job) {
    return keysOf(job).stream().filter(key -> amount(key) != null).toList();
  }

  boolean isFull(String key) {
    return amount(key) != null && spent(key) >= amount(key);
  }

  /** What counts today against the model, and against each budget that is set. */
  Map<String, Integer> seen() {
    Map<String, Integer> spent = new TreeMap<>(Map.of("model", sum(this::isOfToday)));
    amounts.keySet().stream()
        .filter(key -> !key.equals(EVERY_TENANT))
        .forEach(key -> spent.put(key, spent(key)));
    return spent;
  }

  private @Nullable Integer amount(String key) {
    return amounts.getOrDefault(key, isDaily(key) ? amounts.get(EVERY_TENANT) : null);
  }

  int spent(String key) {
    return sum(
        call ->
            call.request != null
                && keysOf(call.attempt.job).contains(key)
                && (isOfToday(call) || !isDaily(key)));
  }

  private int sum(Predicate<ModelCall> wanted) {
    return model.calls.where(wanted).stream().mapToInt(ModelCall::counted).sum();
  }

  private boolean isOfToday(ModelCall call) {
    return Model.day(call.startedAt) == Model.day(model.now);
  }

  private static boolean isDaily(String key) {
    return Model.TENANTS.stream().anyMatch(name -> BudgetKey.ofTenant(name).text().equals(key));
  }

  static List<String> keysOf(ModelJob job) {
    List<String> keys = new ArrayList<>();
    if (job.tenant != null) {
      keys.add(BudgetKey.ofTenant(job.tenant).text());
    }
    if (job.familysGroup() != null) {
      keys.add(BudgetKey.ofGroup(RealLedger.QUEUE, job.familysGroup()).text());
    }
    return keys;
  }
}
