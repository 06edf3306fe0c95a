# ruff: noqa: F821 - the lesson defines these names
# Each answer fills in the numbers that the lesson printed, as they depend on how training went.
# The f before the quotes does the copying.

# The right class's score has its probability less 1 as its gradient, and a bias gets that as it is.
answer_1 = f"{p_right:.4f} - 1"

# A wrong class's score has its probability as its gradient, and the weight gets that times a.
answer_2 = f"{p_rival:.4f} * ({a:.4f})"

# Back through the tanh, and then the weight gets that times its input.
answer_3 = f"({dJ_da:.4f}) * (1 - ({a:.4f})^2) * ({x:.4f})"

# The bias has a path to each row's cost. It is the right class in one, and a wrong one in the
# other. The paths add up, and the mean halves them.
answer_4 = f"(({p_right:.4f} - 1) + {p_right:.4f}) / 2"
