"""All the slides in one file: a PDF or a GIF."""

from io import BytesIO

from neuron.draw.render import dpi_to_fill, pipe_all
from neuron.draw.themes import THEMES
from neuron.page.palette import CLEAR, with_one_palette
from neuron.page.slide import Slide

_GIF_SCREEN = 1200, 675  # pixels: a little over the width of a README
_STEP_TIME, _LAST_STEP_TIME = 1500, 4500  # milliseconds
_FOREVER = 0  # as a GIF's count of loops
_KEEP, _WIPE = 1, 2  # what a GIF does with a frame before it draws the next


def as_pdf(slides: list[Slide]) -> bytes:
    from pypdf import PdfWriter  # slow to import, and the other formats do without it

    writer, file = PdfWriter(), BytesIO()
    for page in pipe_all([slide.diagram for slide in slides], "pdf"):
        writer.append(BytesIO(page))
    writer.write(file)
    return file.getvalue()


def as_gif(slides: list[Slide]) -> bytes:
    sheet = slides[0].sheet
    dpi = dpi_to_fill(_GIF_SCREEN, sheet.size)
    pngs = pipe_all([slide.diagram for slide in slides], "png", dpi)
    paper = THEMES[sheet.options.theme].paper
    first, *others = with_one_palette(pngs, paper, sheet.options.transparent)
    file = BytesIO()
    first.save(
        file,
        "GIF",
        save_all=True,
        append_images=others,
        duration=[_STEP_TIME] * len(others) + [_LAST_STEP_TIME],
        loop=_FOREVER,
        palette=bytes(first.getpalette() or []),  # or each frame would get its own
        transparency=CLEAR,
        disposal=_WIPE if sheet.options.transparent else _KEEP,  # old text would show through
    )
    return file.getvalue()
