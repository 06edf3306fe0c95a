# ŷ = 9 × 6 + 35 × 2 + 5 = 129, and the bias gets the error as it is.
answer_1 = "129 - 140"

# The error times that weight's own feature. It is negative, so descent raises the weight.
answer_2 = "-11 * 6"
