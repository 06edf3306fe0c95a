# exp of 0.6, 1.5 and −0.3 is 1.822, 4.482 and 0.741. A wrong class's gradient is its probability.
answer_1 = "4.482 / (1.822 + 4.482 + 0.741)"

# The right class gets its probability less 1, and its weight gets that times x.
answer_2 = "(1.822 / 7.045 - 1) * 3"
