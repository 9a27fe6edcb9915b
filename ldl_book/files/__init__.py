"""File readers: `read` takes a table, an ARFF, svmlight, MATLAB or NumPy file."""

from ldl_book.files.messages import ReadError
from ldl_book.files.reader import read
from ldl_book.files.result import LabeledData

__all__ = ["LabeledData", "ReadError", "read"]
