# ruff: noqa: F821 - the lesson defines inputs_first and arrows


# Going from the start makes each slope whole before it is used. The other leaves are held still, so
# theirs stay 0. * is the chain rule, and += adds up what comes in by each arrow.
#
# In the race, 100 weights and one result take 100 passes of 300 arrows, against one pass backward.
# One input and 100 results take one pass, against 3 + 6 + ... + 300 = 15,150 arrows backward.
def my_forward(result, leaf):
    order = inputs_first(result)
    slope = dict.fromkeys(order, 0)
    slope[leaf] = 1
    for node in order:
        for source, local in arrows(node):
            slope[node] += local * slope[source]
    return slope
