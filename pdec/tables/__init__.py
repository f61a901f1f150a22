"""Text and tables of numbers, read as people save them."""

from pdec.tables.text import read_text

__all__ = ["read_text"]
