"""`enhance` and its estimator: a prior from the features, updated by the labels."""

from ldl_book.enhancers.calibrated.estimator import CalibratedEnhancer, enhance

__all__ = ["CalibratedEnhancer", "enhance"]
