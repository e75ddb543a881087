"""L-BFGS in float32. SciPy's works in float64 with bounds, and spends longer on a step than the CRF on a gradient."""

from collections import deque
from collections.abc import Callable

from attrs import frozen

from alframe.arrays import Floats

MEMORY = 6
PATIENCE = 5  # steps over which progress is judged
MOST_HALVINGS = 20
SUFFICIENT = 1e-4  # the share of the promised decrease that a step must deliver (Armijo's condition)
ROUNDING = 1e-4  # of the loss: a smaller decrease may be lost in float32


@frozen(eq=False)
class Minimum:
    point: Floats
    loss: float
    steps: int
    converged: bool


def minimise(function: Callable[[Floats], tuple[float, Floats]], point: Floats, tolerance: float, most: int) -> Minimum:
    """Descend until a step, on average, takes less than `tolerance` of a positive loss off it, or for `most` steps."""
    loss, gradient = function(point)
    losses = [loss]
    history: deque[tuple[Floats, Floats, float]] = deque(maxlen=MEMORY)
    for step in range(most):
        move = _direction(gradient, history)
        if not history:  # with no curvature to go by, promise no more than there is to lose
            move *= min(1.0, loss / max(float(gradient @ gradient), 1e-30))
        promised = -float(gradient @ move)
        for _ in range(MOST_HALVINGS):
            new_loss, new_gradient = function(point + move)
            if new_loss < loss + SUFFICIENT * min(float(gradient @ move), 0):
                break
            move *= 0.5
        else:  # no step helps: a minimum if little was promised, and otherwise a failure, as with a loss of NaN
            return Minimum(point, loss, step, promised <= max(tolerance, ROUNDING) * loss)
        change = new_gradient - gradient
        if (curvature := float(move @ change)) > 1e-20:  # with unknown tags, the loss is not convex everywhere
            history.append((move, change, curvature))
        point, loss, gradient = point + move, new_loss, new_gradient
        losses.append(loss)
        if len(losses) > PATIENCE and losses[-1 - PATIENCE] - loss <= PATIENCE * tolerance * loss:
            return Minimum(point, loss, step + 1, True)
    return Minimum(point, loss, most, False)


def _direction(gradient: Floats, history: deque[tuple[Floats, Floats, float]]) -> Floats:
    direction, shares = -gradient, []
    for move, change, curvature in reversed(history):
        shares.append(float(move @ direction) / curvature)
        direction -= shares[-1] * change
    if history:
        _, change, curvature = history[-1]
        direction *= curvature / float(change @ change)
    for move, change, curvature in history:
        direction += (shares.pop() - float(change @ direction) / curvature) * move
    return direction
