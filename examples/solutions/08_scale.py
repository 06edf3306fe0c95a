# The error times the feature: a huge gradient, for a weight that is only 0.013 too small.
answer_1 = "-20 * 1500"

# The same error, times a feature that is a thousand times smaller.
answer_2 = "-20 * 1.5"
