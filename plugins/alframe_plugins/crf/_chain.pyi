from alframe.arrays import Floats, Ints

def forward_backward(
    potentials: Floats,
    offsets: Ints,
    transitions: Floats,
    negligible: float,
    log_totals: Floats,
    marginals: Floats,
    pairs: Floats,
) -> None: ...
