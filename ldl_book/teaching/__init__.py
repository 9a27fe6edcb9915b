"""What only the chapters use. It ships so that a downloaded notebook runs anywhere."""

from ldl_book.teaching.comparisons import (
    beside_baselines,
    change_labels,
    hide_first_terms,
)
from ldl_book.teaching.referees import numerical_gradient, raises, warns
from ldl_book.teaching.sliders import slider
from ldl_book.teaching.style import show_surfaces, use_style
from ldl_book.teaching.tables import checked_table, stored_table

__all__ = [
    "beside_baselines",
    "change_labels",
    "checked_table",
    "hide_first_terms",
    "numerical_gradient",
    "raises",
    "show_surfaces",
    "slider",
    "stored_table",
    "use_style",
    "warns",
]
