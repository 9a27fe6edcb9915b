"""The recovery and prediction experiments, and the means to compare their results."""

from ldl_book.experiments.export import to_latex, to_markdown
from ldl_book.experiments.protocols import prediction, recovery
from ldl_book.experiments.ranks import (
    average_ranks,
    critical_difference_diagram,
    friedman_test,
    summarize,
)
from ldl_book.experiments.registry import DATASETS, METHODS

__all__ = [
    "DATASETS",
    "METHODS",
    "average_ranks",
    "critical_difference_diagram",
    "friedman_test",
    "prediction",
    "recovery",
    "summarize",
    "to_latex",
    "to_markdown",
]
