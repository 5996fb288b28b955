"""One training step of the perceptron.

With sparse features nearly all of scikit-learn's time goes into Adam's temporary arrays, and then
into denormal numbers as the weights of unused inputs decay. Here the penalty, the update and the
clearing of the gradient are one pass, and nothing is allowed to become denormal.
"""

import numpy as np

from icdbench.classifiers.products import Rows, aligned_zeros
from icdbench.classifiers.simd import padded
from icdbench.compiling import kernel

_PENALTY = 1e-4
_LEARNING_RATE = 1e-3
_BETA_1, _BETA_2, _EPSILON = 0.9, 0.999, 1e-8
_NEGLIGIBLE = 1e-15  # far below epsilon, yet its square is a normal float32
_MAX_LOGIT = 25.0
_VECTORISE = {"reassoc", "contract", "nsz"}


class Network:
    """Weights, their gradients and Adam's state.

    ``layers`` holds the hidden weights and bias, then the output weights and bias. The hidden
    layer is padded with units that start at zero, and so stay there.
    """

    def __init__(
        self, inputs: int, hidden: int, outputs: int, random: np.random.RandomState
    ) -> None:
        width = padded(hidden)
        shapes = [(inputs, width), (1, width), (width, outputs), (1, outputs)]
        self._state = [[aligned_zeros(shape, np.float32) for _ in range(4)] for shape in shapes]
        self.layers = [arrays[0] for arrays in self._state]
        self._gradients = [arrays[1] for arrays in self._state]
        self._steps = 0
        for at, fan_in, fan_out in (0, inputs, hidden), (2, hidden, outputs):
            bound = np.sqrt(6 / (fan_in + fan_out))
            self.layers[at][:fan_in, :fan_out] = random.uniform(-bound, bound, (fan_in, fan_out))
            self.layers[at + 1][0, :fan_out] = random.uniform(-bound, bound, fan_out)

    def train(self, batch: Rows, targets: np.ndarray) -> float:
        """Take one step, and return the batch's summed loss before it, penalty included."""
        first, first_bias, second, second_bias = self.layers
        d_first, d_first_bias, d_second, d_second_bias = self._gradients
        hidden = batch.times(first)
        _rectify(hidden, first_bias[0])
        logits = hidden @ second
        logits += second_bias
        odds = np.exp(-np.minimum(np.abs(logits), _MAX_LOGIT))
        loss = float(np.log1p(odds).sum()) + _to_errors(logits, odds, targets, d_second_bias[0])
        errors = logits

        np.matmul(hidden.T, errors, out=d_second)
        hidden_errors = errors @ second.T
        _through_rectifier(hidden_errors, hidden, d_first_bias[0])
        batch.transposed_times(hidden_errors, d_first)

        self._steps += 1
        rate = _LEARNING_RATE * (1 - _BETA_2**self._steps) ** 0.5 / (1 - _BETA_1**self._steps)
        for arrays, penalty in zip(self._state, (_PENALTY, 0.0, _PENALTY, 0.0), strict=True):
            weights, gradients, means, squares = arrays
            norm = _adam(weights, gradients, means, squares, penalty, len(targets), rate)
            loss += penalty / 2 * norm
        return loss


@kernel(fastmath=_VECTORISE)
def _rectify(hidden: np.ndarray, bias: np.ndarray) -> None:
    for row in range(hidden.shape[0]):
        for unit in range(hidden.shape[1]):
            hidden[row, unit] = max(hidden[row, unit] + bias[unit], np.float32(0))


@kernel(fastmath=_VECTORISE)
def _through_rectifier(errors: np.ndarray, hidden: np.ndarray, d_bias: np.ndarray) -> None:
    for row in range(hidden.shape[0]):
        for unit in range(hidden.shape[1]):
            error = errors[row, unit] * np.float32(hidden[row, unit] > 0)
            errors[row, unit] = error
            d_bias[unit] += error


@kernel(fastmath=_VECTORISE, error_model="numpy")
def _to_errors(
    logits: np.ndarray, odds: np.ndarray, targets: np.ndarray, d_bias: np.ndarray
) -> float:
    """Overwrite logits with probability - target; return the part of the loss linear in them."""
    one, loss = np.float32(1), np.float32(0)
    flat_logits, flat_odds, flat_targets = logits.ravel(), odds.ravel(), targets.ravel()
    for i in range(len(flat_logits)):
        logit, small, target = flat_logits[i], flat_odds[i], flat_targets[i]
        loss += max(logit, np.float32(0)) - logit * target
        flat_logits[i] = (one if logit > 0 else small) / (one + small) - target
    for row in range(logits.shape[0]):
        for label in range(logits.shape[1]):
            d_bias[label] += logits[row, label]
    return float(loss)


@kernel(fastmath=_VECTORISE, error_model="numpy")
def _adam(
    weights: np.ndarray,
    gradients: np.ndarray,
    means: np.ndarray,
    squares: np.ndarray,
    penalty: float,
    batch_size: int,
    rate: float,
) -> float:
    """Update the weights and zero the gradients; return the old weights' sum of squares."""
    f32 = np.float32
    w, g, m, v = weights.ravel(), gradients.ravel(), means.ravel(), squares.ravel()
    decay, share, step, norm = f32(penalty), f32(1 / batch_size), f32(rate), f32(0)
    for i in range(len(w)):
        weight = w[i]
        norm += weight * weight
        gradient = (g[i] + decay * weight) * share
        gradient = gradient if abs(gradient) > f32(_NEGLIGIBLE) else f32(0)
        mean = f32(_BETA_1) * m[i] + f32(1 - _BETA_1) * gradient
        mean = mean if abs(mean) > f32(_NEGLIGIBLE**2) else f32(0)
        square = f32(_BETA_2) * v[i] + f32(1 - _BETA_2) * gradient * gradient
        square = square if square > f32(_NEGLIGIBLE**2) else f32(_NEGLIGIBLE**2)
        w[i] = weight - step * (mean / (np.sqrt(square) + f32(_EPSILON)))
        g[i], m[i], v[i] = 0, mean, square
    return float(norm)
