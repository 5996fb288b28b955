"""The regression gate's rule.

Seconds differ between machines, so the gate compares ratios: a peer's time over ours, both from
the same run.

    pytest benchmarks -m gate [--short]             hold the kernels to recorded.json
    pytest benchmarks -m gate [--short] --record    write that form's record
    pytest benchmarks -m gate [--short] --slowed    see the gate fail
"""

from dataclasses import dataclass

# The share of its recorded ratio that a benchmark must reach.
FLOOR = {"full": 0.6, "short": 0.4}

# A peer that has used this much time is not run again: a long round is steady enough.
PEER_SECONDS = 10


@dataclass(frozen=True)
class Ratio:
    name: str
    peer: str
    our_seconds: float
    peer_seconds: float
    scale: float = 1

    @property
    def value(self):
        return self.peer_seconds * self.scale / self.our_seconds

    def __str__(self):
        scaled = f", scaled up {self.scale:.3g}× from a part" if self.scale != 1 else ""
        return (
            f"{self.name}: {self.value:.2f}× {self.peer} "
            f"({self.our_seconds:.4g} s against {self.peer_seconds * self.scale:.4g} s{scaled})"
        )


def updated(record, ratios, form):
    """The record, with these ratios in place of their old values."""
    entries = {ratio.name: {} for ratio in ratios}
    for ratio in ratios:
        entries[ratio.name][ratio.peer] = round(ratio.value, 2)
    return record | {form: record.get(form, {}) | entries}


def failures(record, ratios, form):
    """One message for each ratio that is too low or has no record."""
    messages = []
    for ratio in ratios:
        recorded = record.get(form, {}).get(ratio.name, {}).get(ratio.peer)
        if recorded is None:
            messages.append(f"{ratio} has no {form} record. Make one with --record.")
        elif ratio.value < FLOOR[form] * recorded:
            messages.append(f"{ratio} is under {FLOOR[form]:.0%} of the recorded {recorded}×.")
    return messages
