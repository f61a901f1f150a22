"""Text and tables of numbers, read as people save them."""

from pdec.tables.reading import read_table
from pdec.tables.table import Table
from pdec.tables.text import read_text
from pdec.tables.writing import write_table

__all__ = ["Table", "read_table", "read_text", "write_table"]
