"""Operations that are in a graph for the computer's sake, and tell a reader nothing."""

from neuron.engine.core import Value, add, sub
from neuron.engine.many import log_sum_exp


def is_start_of_sum(node: Value) -> bool:
    """The 0 + u with which Python's `sum` begins."""
    return node.op is add and not isinstance(node.inputs[0], Value) and node.inputs[0] == 0


def is_shift(each: Value | float) -> bool:
    """The largest logit, which a softmax takes from them all to keep exp from overflowing.

    Any other number would give the same result. So it has no gradient, and reads as a constant.
    """
    op = each.op if isinstance(each, Value) else None
    return op is not None and op.array is not None and op.name == "softmax_shift"


def is_shifted(node: Value) -> bool:
    return node.op is sub and is_shift(node.inputs[1])


def telling_inputs(node: Value) -> range:
    """The positions of the inputs that say what `node` does.

    A softmax's logit − log(Σ exp) does the same for any class, and its sum holds all the logits.
    """
    last = node.inputs[-1]
    picks_a_class = node.op is sub and isinstance(last, Value) and last.op is log_sum_exp
    return range(1 if picks_a_class else 0, len(node.inputs))
