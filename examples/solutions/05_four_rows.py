# The predictions are 2, 5, 8, 11, so the errors are 0, 1, 2, 3. Each is multiplied by its x.
answer_1 = "(0*1 + 1*2 + 2*3 + 3*4) / 4"

# The mean of those errors.
answer_2 = "(0 + 1 + 2 + 3) / 4"

# Now w = 3 − 0.5 = 2.5 and b = −1 − 0.15 = −1.15, so the predictions are 1.35, 3.85, 6.35, 8.85.
answer_3 = "(-0.65 - 0.15 + 0.35 + 0.85) / 4"
