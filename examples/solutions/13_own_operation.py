import math


# The chain rule inside one step: the slope of exp, times the slope of −z².
def bump_slope(z):
    return math.exp(-(z**2)) * -2 * z


# 1 / (2·length) for the root, times 2·x for the square. The 2s cancel.
def slope_in_x(x, y):
    return x / math.hypot(x, y)


# The same, with y in place of x.
def slope_in_y(x, y):
    return y / math.hypot(x, y)
