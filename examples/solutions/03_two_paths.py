# s = 5. Through q comes 3·s² = 75. Through p, whose gradient is −1, comes −1 × a = −2.
answer_1 = "75 - 2"

# Through s comes all of its 73. Straight from p comes −1 × s = −5.
answer_2 = "73 - 5"

# One path goes through the top of the fraction, and one through the bottom.
answer_3 = "1/(x + 2) - x/(x + 2)^2"
