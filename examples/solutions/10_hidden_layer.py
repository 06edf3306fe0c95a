# a1 = 7 and a2 = 4, so ŷ = 56 − 12 + 4.5 = 48.5. This weight gets the error, 7.5, times a1.
answer_1 = "7.5 * 7"

# The error goes back along the weight −3, through a relu that is on, and is multiplied by x1.
answer_2 = "7.5 * (-3) * 1 * 2"

# x1 feeds both neurons, so two paths add up: ∂J/∂z1 = 60 and ∂J/∂z2 = −22.5, each by its weight.
answer_3 = "60 * 3 + (-22.5) * (-2)"
