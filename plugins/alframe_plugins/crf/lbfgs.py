"""SciPy's L-BFGS, with a stopping rule that suits a loss in float32."""

from collections.abc import Callable
from typing import Any

import numpy as np
from attrs import frozen

from alframe.arrays import Floats

MEMORY = 6
PATIENCE = 5  # steps over which progress is judged
ROUNDING = 1e-4  # of the loss: a smaller decrease may be lost in float32


@frozen(eq=False)
class Minimum:
    point: Floats
    loss: float
    steps: int
    converged: bool


def minimise(function: Callable[[Floats], tuple[float, Floats]], point: Floats, tolerance: float, most: int) -> Minimum:
    """Descend until a step, on average, takes less than `tolerance` of a positive loss off it, or for `most` steps."""
    from scipy.optimize import minimize  # a third of a second, which tagging should not pay

    losses: list[float] = []

    def has_slowed() -> bool:
        return len(losses) > PATIENCE and losses[-1 - PATIENCE] - losses[-1] <= PATIENCE * tolerance * losses[-1]

    def watch(intermediate_result: Any) -> None:  # SciPy goes by this name
        losses.append(intermediate_result.fun)
        if has_slowed():
            raise StopIteration

    search = {"jac": True, "method": "L-BFGS-B", "callback": watch, "options": {"maxcor": MEMORY, "maxiter": most}}
    found = minimize(lambda at: function(at.astype(np.float32)), point, **search)
    # A line search fails at a minimum that float32 cannot refine, but also where the loss is NaN.
    is_flat = found.jac @ found.jac <= ROUNDING * found.fun
    return Minimum(found.x.astype(np.float32), float(found.fun), found.nit, bool(has_slowed() or is_flat))
