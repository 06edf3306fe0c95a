# Forward, d = 3 and p = 6. The local slope of p³ is 3·p².
answer_1 = "3 * 6^2"

# Back through d·c multiplies by c = 2, and back through a − b flips the sign.
answer_2 = "108 * 2 * (-1)"

# The gradient of p, times the other input of the product.
answer_3 = "3*p^2 * d"
