"""Times jobs of three steps. Each argument is a contestant, as NAME or NAME:PROCESSES:SIZE."""

import statistics
import sys
from contextlib import ExitStack

from contestants import Absurd, Dbos, Waybill, time_jobs

TUNED = {
    "waybill-async": (Waybill, 1, 1000),
    "waybill-plain": (Waybill, 1, 256),
    "absurd-plain": (Absurd, 4, 50),
    "absurd-async": (Absurd, 4, 50),
    "dbos-plain": (Dbos, 2, 16),
}
ROUNDS = 3
SECONDS = 8


def main():
    with ExitStack() as exits:
        rates = {}
        for argument in sys.argv[1:] or TUNED:
            name, *given = argument.split(":")
            kind, *tuned = TUNED[name]
            contestant = kind(name, *(map(int, given) if given else tuned), exits)
            rate = 100
            with contestant.running():
                # Only Java needs long to warm up.
                for _ in range(10 if kind is Waybill else 2):
                    rate = time_jobs(contestant, round(rate * 4))
            rates[argument, contestant] = [rate]
        for _ in range(ROUNDS):
            for (argument, contestant), seen in rates.items():
                with contestant.running():
                    seen.append(time_jobs(contestant, round(seen[-1] * SECONDS)))
                print(f"{argument}: {seen[-1]:.0f} jobs/s", file=sys.stderr)
        for (argument, _), (_, *seen) in rates.items():
            middle = statistics.median(seen)
            print(f"{argument:24}{middle:6.0f} jobs/s ({min(seen):.0f} to {max(seen):.0f})")


main()
