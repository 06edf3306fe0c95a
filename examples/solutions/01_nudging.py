# (1/4.001 − 1/4) / 0.001 = −0.06248. It is negative because a larger w makes J smaller.
answer_1 = "-0.0625"

# (2^5.001 − 2^5) / 0.001 = 22.19.
answer_2 = "22.2"

# With b held still this is a plain power, like w³: the exponent comes down, and drops by one.
answer_3 = "b*a^(b - 1)"
