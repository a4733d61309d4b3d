import java.math.BigDecimal;
import java.util.List;

/** A step with no Camel or Waybill types. It runs on many threads at once. */
public class Pricing {
  public record Line(int quantity, BigDecimal price) {
    public Line {
      if (price == null) {
        throw new IllegalArgumentException("a line needs a price");
      }
    }
  }

  /** The job's payload. One that does not fit makes its job dead at once. */
  public record Order(List<Line> lines) {
    public Order {
      if (lines == null) {
        throw new IllegalArgumentException("an order needs lines");
      }
    }
  }

  /** The job's result. */
  public record Quote(BigDecimal total) {}

  public Quote quote(Order order) {
    return new Quote(
        order.lines().stream()
            .map(line -> line.price().multiply(BigDecimal.valueOf(line.quantity())))
            .reduce(BigDecimal.ZERO, BigDecimal::add));
  }
}
