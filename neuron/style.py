"""The colours of diagrams, plots and the page.

Blue and vermilion stay apart for colour-blind readers. For grey print, values are also bold,
gradients carry a ∂ or run dashed, and parameters have a darker fill and a heavier border.
"""

INK, MUTED, LINE = "#1f2937", "#5b6472", "#8a93a1"
VALUE, GRADIENT, THIRD = "#005f9e", "#b93c00", "#007a5a"
PARAMETER, PARAMETER_EDGE = "#fde7a1", "#a87b00"
STEP, OUTPUT, PANEL = "#ffffff", "#dcecfb", "#f4f6f8"

LEAF_BOX = {"fillcolor": PARAMETER, "color": PARAMETER_EDGE, "penwidth": "1.6"}
RESULT_BOX = {"fillcolor": OUTPUT, "color": VALUE, "penwidth": "1.6"}
