import numpy as np
import pytest

THEMES = [
    "cardiac angina stents troponin murmur aorta valves pulse ischemia bypass infarct rhythm",
    "renal dialysis creatinine urine nephron bladder catheter uremia stones ureter filter graft",
    "lungs asthma wheezing sputum oxygen inhaler bronchi coughing pleura airway breath apnea",
]


@pytest.fixture(scope="session")
def themes():
    return np.arange(45) % len(THEMES)


@pytest.fixture(scope="session")
def texts(themes):
    """Made-up documents of 30 to 150 words, each mostly about one theme."""
    rng = np.random.default_rng(0)
    shared = [f"filler{n}" for n in range(60)]
    return [
        " ".join(rng.choice(THEMES[theme].split() * 8 + shared, rng.integers(30, 150)))
        for theme in themes
    ]
