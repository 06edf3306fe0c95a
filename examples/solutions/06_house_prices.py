# The errors are −0.5 and 3.5. The houses pull opposite ways, and the larger wins: lower the slope.
answer_1 = "(-0.5*1 + 3.5*3) / 2"

# ((w − 4)·1 + (3·w − 7)·3) / 2. It is 0 at w = 2.5, although the cost there is not.
answer_2 = "5*w - 12.5"
