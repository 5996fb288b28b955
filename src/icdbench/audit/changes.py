"""Which of a sheet's typed verdicts the reviewer has changed.

A sheet is prefilled with the verdicts of its day, and may be handed in many times. What still
stands in it as it was then must not undo a correction that was made since, in another sheet.
"""

from pathlib import Path

import pandas as pd

from icdbench.audit.ledger import Ledger, Offer


def earlier_text(ledger: Ledger, rows: pd.DataFrame, path: Path, whole_sheet: bool) -> pd.Series:
    """What each row's verdict was before the reviewer's latest work on this file.

    Parameters
    ----------
    ledger : Ledger
        The file is recorded in it as received.
    rows : pandas.DataFrame
        The file's ``sheet`` (empty where it has none), ``item`` and ``verdict``, in lower case;
        its ``reviewer``, and ``signed``: whether that name is in the row itself.
    path : Path
        The file.
    whole_sheet : bool
        Whether it has a sheet's other columns, unlike a list of verdicts made by hand.
    """
    # A mark that is unknown, having been typed over, is as good as none.
    is_marked = rows["sheet"].isin(ledger.offers)
    rows = rows.assign(sheet=rows["sheet"].where(is_marked, ""))
    unmarked = rows["item"][~is_marked]
    likely = _likely_offers(ledger, set(unmarked), path, whole_sheet)
    likely_names = sorted({ledger.offers[mark].name for mark in likely})
    keys = rows["sheet"].replace("", "/".join(likely_names)) + " " + rows["item"]
    own_keys = (keys + " " + rows["reviewer"].str.lower()).str.rstrip()

    place = str(path.resolve())
    same_file = ledger.received.pop(place, {})
    renamed: dict[str, str] = {}
    for other, verdicts in ledger.received.items():
        if not Path(other).exists():
            renamed |= verdicts
    ledger.received[place] = dict(same_file)
    for each in (keys, own_keys):
        ledger.received[place].update(zip(each, rows["verdict"], strict=True))

    earlier = []
    cells = rows[["sheet", "item", "verdict", "signed"]].itertuples(index=False)
    for key, own_key, (mark, item, text, signed) in zip(keys, own_keys, cells, strict=True):
        marks = [mark] if mark in ledger.offers else likely
        prefilled = [ledger.offers[each].verdicts.get(item, "").lower() for each in marks]
        if own_key in same_file:
            earlier.append(same_file[own_key])
        elif key in same_file and not signed:  # a second reviewer went on where the first stopped
            earlier.append(same_file[key])
        elif text in prefilled or (marks and text == renamed.get(own_key)):
            earlier.append(text)
        else:
            earlier.append(max(prefilled, default=""))
    return pd.Series(earlier, index=rows.index, dtype="str")


def _likely_offers(ledger: Ledger, items: set[str], path: Path, whole_sheet: bool) -> list[str]:
    """The offers that rows with no mark may come from: 0.1.0 wrote none, and users drop columns."""

    def is_named(offer: Offer) -> bool:
        return path.stem == offer.name or path.stem.startswith(f"{offer.name}-verdicts")

    def is_saved_page(offer: Offer) -> bool:
        prefilled = {item for item, verdict in offer.verdicts.items() if verdict}
        return not offer.marked and prefilled <= items

    holding = {
        mark: offer for mark, offer in ledger.offers.items() if items <= offer.verdicts.keys()
    }
    exact = [mark for mark, offer in holding.items() if len(offer.verdicts) == len(items)]
    partial = [mark for mark, offer in holding.items() if whole_sheet or is_saved_page(offer)]
    likely = exact or partial
    return [mark for mark in likely if is_named(holding[mark])] or likely
