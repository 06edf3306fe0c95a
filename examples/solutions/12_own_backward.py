# ruff: noqa: F821 - the lesson defines inputs_first and arrows


# Going from the end makes each gradient whole before it is used. * is the chain rule, and += adds
# the paths up.
def my_backward(result):
    result.grad = 1
    for node in reversed(inputs_first(result)):
        for source, local in arrows(node):
            source.grad += node.grad * local
