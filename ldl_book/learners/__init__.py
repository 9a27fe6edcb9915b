"""The learners, one module to a method."""

from ldl_book.learners.kernel import KernelSoftmaxClassifier
from ldl_book.learners.linear import SoftmaxClassifier
from ldl_book.learners.neighbors import NeighborsLearner
from ldl_book.learners.neural import NeuralSoftmaxClassifier
from ldl_book.learners.scaling import IterativeScalingClassifier
from ldl_book.learners.transformation import SoftLabelClassifier

__all__ = [
    "IterativeScalingClassifier",
    "KernelSoftmaxClassifier",
    "NeighborsLearner",
    "NeuralSoftmaxClassifier",
    "SoftLabelClassifier",
    "SoftmaxClassifier",
]
