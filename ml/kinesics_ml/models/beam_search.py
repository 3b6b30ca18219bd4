"""CTC prefix beam search: the likeliest label sequences, and not only the likeliest path."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

FAINT = 1e-4  # a class below this at a step starts no new sequence there


def beam_search(ctc: NDArray[np.float32], width: int = 8) -> list[tuple[tuple[int, ...], float]]:
    """Sequences of classes with their probabilities, best first, from (steps, classes) log-probabilities."""
    beam: dict[tuple[int, ...], list[float]] = {(): [1.0, 0.0]}  # by paths that end in a blank, and in a class
    for row in np.exp(ctc.astype(np.float64)).tolist():
        likely = [kind for kind in range(1, len(row)) if row[kind] > FAINT]
        grown: dict[tuple[int, ...], list[float]] = defaultdict(lambda: [0.0, 0.0])
        for sequence, (blank, spiking) in beam.items():
            grown[sequence][0] += (blank + spiking) * row[0]
            if sequence:
                grown[sequence][1] += spiking * row[sequence[-1]]
            for kind in likely:
                grown[*sequence, kind][1] += (blank if sequence[-1:] == (kind,) else blank + spiking) * row[kind]
        beam = dict(sorted(grown.items(), key=lambda item: -sum(item[1]))[:width])
    return [(sequence, sum(parts)) for sequence, parts in beam.items()]
