package io.waybill.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.runtime.Memory.Reservation;
import org.junit.jupiter.api.Test;

class MemoryTest {
  private final Memory memory = new Memory(100);

  @Test
  void oversizeReservationsGoOneAtATimeInOrderAndSmallOnesPassThem() {
    Reservation first = memory.reserve(500);
    Reservation givenUp = memory.reserve(500);
    Reservation second = memory.reserve(60);
    Reservation third = memory.reserve(500);
    assertThat(memory.reserve(50).granted()).isDone();
    assertThat(memory.reserve(25).granted()).isDone();
    assertThat(second.granted()).isNotDone();

    givenUp.release();
    first.release();
    first.release();

    assertThat(givenUp.granted()).isNotDone();
    assertThat(second.granted()).isDone();
    assertThat(third.granted()).isNotDone();
  }

  @Test
  void releasedBytesGoToWhoeverTheyFit() {
    memory.reserve(500);
    Reservation held = memory.reserve(50);
    Reservation waiting = memory.reserve(40);
    assertThat(memory.tryReserve(40)).isNull();
    assertThat(waiting.granted()).isNotDone();

    held.release();

    assertThat(waiting.granted()).isDone();
    assertThat(memory.tryReserve(31)).isNull();
    assertThat(memory.tryReserve(30)).isNotNull();
  }
}
