import openpyxl
import pytest


@pytest.fixture
def write(tmp_path):
    """Write lines as a file, exactly as they are given."""

    def write_lines(*lines, name="notes.csv"):
        (tmp_path / name).write_bytes("".join(line + "\n" for line in lines).encode())
        return tmp_path / name

    return write_lines


@pytest.fixture
def workbook(tmp_path):
    """Write a workbook with the given rows on each sheet, and merge cells on its first."""

    def write_sheets(*sheets, merged=()):
        book = openpyxl.Workbook()
        for number, rows in enumerate(sheets):
            sheet = book.create_sheet() if number else book.active
            for row in rows:
                sheet.append(row)
        for cells in merged:
            book.worksheets[0].merge_cells(cells)
        book.save(tmp_path / "notes.xlsx")
        return tmp_path / "notes.xlsx"

    return write_sheets
