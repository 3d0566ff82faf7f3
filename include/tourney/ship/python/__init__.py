"""Kernels that tourney tuned, as PyTorch operators.

Each is a function of this package, and is also under `torch.ops`, by the package's name.
"""

from . import _operators
from ._operators import log_shapes as log_shapes

globals().update(_operators.register())
