"""How many labels are worth listing, and the bands of frequency that the rest go into."""

MOST_LISTED = 60  # about a page
SHORT_LIST = 20  # how many are listed of more than that
# The fewest documents that the labels of each band have.
BANDS = {
    "Over 1,000": 1001,
    "201 to 1,000": 201,
    "51 to 200": 51,
    "11 to 50": 11,
    "6 to 10": 6,
    "1 to 5": 1,
    "None": 0,
}


def frequency_band(documents: int) -> str:
    """The one of `BANDS` for a label with so many `documents`."""
    return next(name for name, fewest in BANDS.items() if documents >= fewest)
