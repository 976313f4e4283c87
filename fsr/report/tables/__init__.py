"""One table, written as CSV, Markdown, booktabs LaTeX and text for the terminal."""

from fsr.report.tables.files import write_latex, write_table, write_values
from fsr.report.tables.table import Cell, Row, Table
from fsr.report.tables.text import as_text

__all__ = ["Cell", "Row", "Table", "as_text", "write_latex", "write_table", "write_values"]
