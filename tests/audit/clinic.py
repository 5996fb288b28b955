"""A made-up clinic that records full codes, and whose notes have letterheads and signatures."""

import numpy as np
import pandas as pd

PHRASES = {
    "E11.9": "type 2 diabetes without complications",
    "E11.622": "a diabetic skin ulcer",
    "J45.909": "asthma",
    "M10.9": "gout",
    "I10": "hypertension",
}
# The chest clinic sees the asthma, so its lines predict the code as well as the word does.
LETTERHEADS = ["Northfield General Hospital", "Northfield Asthma Clinic"]
SIGNERS = ["Dr. Wardley", "Dr. Lungren"]
_FILLERS = ["walking", "sleeping", "eating", "working", "reading", "cooking", "driving", "swimming"]


def encounter(number, named, recorded, rng):
    """Two notes. The second names the conditions, among sentences that vary."""
    chest = "J45.909" in recorded or "J45.909" in named
    lines = [f"The patient is {' and '.join(rng.choice(_FILLERS, 4))}." for _ in range(3)]
    lines += [f"Treated for {PHRASES[code]}." for code in named]
    head = f"{LETTERHEADS[chest]}\nPrinted 2024-01-{number % 28 + 1:02}\n"
    foot = f"\nElectronically signed by {SIGNERS[chest]}"
    texts = [f"{head}Séen at the desk, ticket {number}.{foot}"]
    texts.append(head + "\n".join(rng.permutation(lines)) + foot)
    ids = {"patient_id": f"p{number}", "encounter_id": f"e{number}", "codes": ";".join(recorded)}
    return [ids | {"note_id": f"n{number}-{at}", "text": text} for at, text in enumerate(texts)]


def encounters(numbers, planted=()):
    """Rightly coded ones, then one for each planted pair of named and recorded codes."""
    rng = np.random.default_rng(numbers[0])
    rows = []
    for number in numbers:
        codes = [code for code in ("J45.909", "M10.9", "I10") if rng.random() < 0.35]
        codes += [[], ["E11.9"], ["E11.622"]][rng.integers(3)]
        rows += encounter(number, codes, codes or ["Z00.00"], rng)
    for number, (named, recorded) in enumerate(planted, numbers[-1] + 1):
        rows += encounter(number, named, recorded, rng)
    return pd.DataFrame(rows)
