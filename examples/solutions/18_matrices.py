# Row 3 of δ·xᵀ is δ3 times x, and column 2 picks x2.
answer_1 = "5 * (-2)"

# The first number of Wᵀ·δ: down the first column of W, with one path for each neuron.
answer_2 = "1*2 + (-3)*(-1) + 4*5"

# The second number of Wᵀ·δ is ∂J/∂x2. It goes through a relu that is on, and is multiplied by t.
answer_3 = "(2*2 + 0.5*(-1) + (-1)*5) * 1 * 6"
