"""The colours of diagrams, plots and the page.

Blue and vermilion stay apart for colour-blind readers. For grey print, values are also bold,
gradients carry a ∂ or run dashed, and parameters have a darker fill and a heavier border.
"""

# Text and lines
INK = "#1f2937"  # near black
MUTED = "#5b6472"  # dark grey
LINE = "#8a93a1"  # grey
VALUE = "#005f9e"  # blue
GRADIENT = "#b93c00"  # vermilion
THIRD = "#007a5a"  # green, for what is neither a value nor a gradient
PARAMETER_EDGE = "#a87b00"  # dark yellow

# Fills
PARAMETER = "#fde7a1"  # yellow
STEP = "#ffffff"  # white
OUTPUT = "#dcecfb"  # light blue
PANEL = "#f4f6f8"  # light grey

CLASSES = VALUE, GRADIENT, THIRD, "#8e4b9e", PARAMETER_EDGE, INK, "#0f9bb5"
