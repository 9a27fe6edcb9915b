"""Data sets: ``make_*`` and ``load_*`` need no network; ``fetch_*`` download once."""

from ldl_book.datasets.builtin import (
    Dataset,
    load_color_names,
    load_published_results,
    make_surface,
)
from ldl_book.datasets.download import (
    BENCHMARKS,
    DataNotFoundError,
    fetch_all,
    fetch_benchmark,
    fetch_colors,
    fetch_crowd,
    fetch_sentences,
    fetch_vowels,
)

__all__ = [
    "BENCHMARKS",
    "DataNotFoundError",
    "Dataset",
    "fetch_all",
    "fetch_benchmark",
    "fetch_colors",
    "fetch_crowd",
    "fetch_sentences",
    "fetch_vowels",
    "load_color_names",
    "load_published_results",
    "make_surface",
]
