# (4·w − 12)·4. The curvature is 16, so the rate must stay under 2 / 16 = 0.125.
answer_1 = "16*(w - 3)"

# w = 1 + 0.15 × 32 = 5.8. The gap went from −2 to 2.8: across the valley, and higher up.
answer_2 = "16 * 2.8"
