package io.waybill.call.model;

import io.waybill.call.CalleeSettings;
import io.waybill.runtime.text.BadInput;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The prices under one NAME. Each setting is a number, or a list such as {@code big=2.50, *=0.15}.
 */
final class PriceList {
  /**
   * Spring Boot hands over YAML's 0.0001 as 1.0E-4. The longer form comes first, since a list does
   * not go back to try another.
   */
  static final String AMOUNT = "(?:\\d{0,12}\\.\\d{1,12}(?:E-?\\d)?|\\d{1,12})";

  private static final String NAMED = "[^\\s,=]+\\s*=\\s*" + AMOUNT;
  private static final String PLAIN = "";
  private static final String ANY = "*";

  private final Map<String, Prices> byModel = new HashMap<>();
  private final BigDecimal discount;

  PriceList(CalleeSettings settings) {
    discount =
        new BigDecimal(
            settings
                .matching(
                    "batchDiscount",
                    "0|0?\\.\\d{1,6}",
                    "the share that is taken off the price, such as 0.5")
                .orElse("0.5"));
    Map<String, BigDecimal> input = read(settings, "inputPrice");
    Map<String, BigDecimal> output = read(settings, "outputPrice");
    Map<String, BigDecimal> cached = read(settings, "cachedInputPrice");
    Map<String, BigDecimal> written = read(settings, "cacheWritePrice");
    if (!input.keySet().equals(output.keySet())
        || !input.keySet().containsAll(cached.keySet())
        || !input.keySet().containsAll(written.keySet())) {
      throw new BadInput(
          "set both "
              + settings.full("inputPrice")
              + " and .outputPrice for each model that has any price");
    }
    input.forEach(
        (model, price) ->
            byModel.put(
                model,
                new Prices(
                    price,
                    cached.getOrDefault(model, price),
                    written.getOrDefault(model, price),
                    output.getOrDefault(model, price))));
  }

  BigDecimal discount() {
    return discount;
  }

  /** In a batch, or at the tier flex. */
  BigDecimal discounted(BigDecimal cost) {
    return cost.subtract(cost.multiply(discount));
  }

  boolean isEmpty() {
    return byModel.isEmpty();
  }

  @Nullable Prices of(String model) {
    return byModel.getOrDefault(model, byModel.getOrDefault(ANY, byModel.get(PLAIN)));
  }

  /** Whether the list names the model, so that its price is no guess from another's. */
  boolean names(String model) {
    return byModel.containsKey(model) || byModel.containsKey(ANY);
  }

  private static Map<String, BigDecimal> read(CalleeSettings settings, String setting) {
    Map<String, BigDecimal> prices = new HashMap<>();
    settings
        .matching(
            setting,
            AMOUNT + "|" + NAMED + "(?:\\s*,\\s*" + NAMED + ")*+",
            "a number such as 2.50, or a list such as big=2.50, small=0.15")
        .ifPresent(
            list -> {
              for (String entry : list.split(",", -1)) {
                int equals = entry.indexOf('=');
                prices.put(
                    entry.substring(0, Math.max(equals, 0)).strip(),
                    new BigDecimal(entry.substring(equals + 1).strip()));
              }
            });
    return prices;
  }
}
