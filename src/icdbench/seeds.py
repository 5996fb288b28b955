"""Seeds that follow from what a piece of work is called, never from order or worker."""

from xxhash import xxh32_intdigest


def seed_for(seed: int, *names: str) -> int:
    return xxh32_intdigest("/".join([str(seed), *names]).encode()) >> 1
