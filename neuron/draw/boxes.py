"""A graph as boxes: each has a formula, value and gradient, and each arrow a local derivative."""

from __future__ import annotations

from neuron.draw.captions import box_key, gradient_key, is_taken_for_granted
from neuron.draw.layout.columns import Part
from neuron.draw.measure import box, height_of, width_of, wrapped
from neuron.draw.options import Options
from neuron.draw.picture import Ink, Line, Picture, Role
from neuron.draw.scene import Scene, Style
from neuron.explain.outline import Box, Link, Outline

Texts = dict[str, list[Line]]  # of each box and arrow, by its id

_TITLE_WIDTH, _TERSE_TITLE_WIDTH = 300, 180  # points
_MOST_TITLE_LINES, _MOST_NAMED_LINES = 4, 8
_LONGEST_NAME = 18  # letters of ∂J/∂w: past that, a box just says "gradient"
_MANY_USES = 3
_BACK = "← ×"  # the arrows point forward, but this factor is met on the way back


def _scene(outline: Outline, options: Options, style: Style) -> Scene:
    return Scene(outline, options, style, is_crowded=outline.detail == "named" or not style.factors)


def texts_of(outline: Outline, options: Options, style: Style) -> Texts:
    scene = _scene(outline, options, style)
    texts = {each.id: _lines(each, scene, style) for each in outline.boxes}
    links = [link for each in outline.boxes for link in each.uses] if style.factors else []
    return texts | {link.id: [_factor(link, scene)] for link in links}


def box_picture(
    outline: Outline, options: Options, style: Style, texts: Texts | None = None
) -> Picture:
    """With `texts`, it has those in place of the outline's own."""
    scene, texts = _scene(outline, options, style), texts or texts_of(outline, options, style)
    picture = scene.picture
    if style.copies and not options.is_stored:  # a `.grad` has no shares
        scene.copied = _beside_their_uses(outline, style)
    for each in outline.boxes:
        if each not in scene.copied:
            links = [link for link in each.links if link.source in scene.copied]
            beside = [box(f"{link.id} start", _share(link, scene), Role.INPUT) for link in links]
            scene.add(each, box(each.id, texts[each.id], scene.role(each)), beside)
    labelled = [edge for edge in picture.edges if edge.id in texts]
    labels = {e.id: Part(width_of(texts[e.id]), height_of(texts[e.id])) for e in labelled}
    layout = scene.lay_out(labels)
    for edge in labelled:
        edge.lines, edge.lines_at = texts[edge.id], layout.label_place(edge)
        edge.is_on_a_patch = True

    is_bare = style.is_terse or scene.copied
    keys = {
        ".grad: as stored, right or wrong": options.is_stored,
        "∂: gradient": outline.backward and not is_bare,
        f"gradient of {outline.output.name}": outline.backward and is_bare,
        f"{_BACK}: going back, multiply it by this": labelled,
        "beside a use: that use's share": outline.backward and scene.split,
    }
    picture.legend = [Line("value", Ink.VALUE), *(Line(k, Ink.GRADIENT) for k in keys if keys[k])]
    return picture


def _beside_their_uses(outline: Outline, style: Style) -> set[Box]:
    """Above all, the weights whose wires would run past one step after another."""
    if outline.wrt is None and outline.detail == "full" and outline.named.is_small:
        return set()  # there the paths that fan out are the lesson
    depths: dict[Box, int] = {}
    users: dict[Box, set[Box]] = {}
    for each in reversed(outline.boxes):
        depths[each] = max((depths[user] + 1 for user in users.get(each, ())), default=0)
        for link in each.links:
            users.setdefault(link.source, set()).add(each)

    def is_spread(leaf: Box) -> bool:
        if style.is_snug and len(users[leaf]) == 1:
            return True
        if outline.wrt is None:  # where all its uses stand in a column, its wires cross nothing
            return len({depths[user] for user in users[leaf]}) >= _MANY_USES
        return leaf.node in outline.wrt and len(users[leaf]) >= _MANY_USES

    return {each for each in users if each.node.op is None and is_spread(each)}


def _lines(of: Box, scene: Scene, style: Style) -> list[Line]:
    most = _MOST_NAMED_LINES if scene.outline.detail == "named" else _MOST_TITLE_LINES
    width = _TERSE_TITLE_WIDTH if style.is_terse else _TITLE_WIDTH
    title = wrapped(of.title(scene.notation), width, most=most)
    lines = [*map(Line, title), Line(scene.number(of.value), Ink.VALUE, box_key(of), "?")]
    name = scene.slope(of)
    if name and (scene.options.is_stored or not is_taken_for_granted(of, scene.outline)):
        start = "" if style.is_terse else f"{name if len(name) <= _LONGEST_NAME else 'gradient'} = "
        lines.append(
            Line(start + scene.gradient(of), Ink.GRADIENT, gradient_key(of.name), start + "?")
        )
    return lines


def _share(link: Link, scene: Scene) -> list[Line]:
    lines = [Line(link.source.name), Line(scene.number(link.source.value), Ink.VALUE)]
    if link in link.source.uses:
        lines.append(Line(scene.number(link.share), Ink.GRADIENT, link.id, "?"))
    return lines


def _factor(link: Link, scene: Scene) -> Line:
    factor = scene.number(link.factor)
    words = f"{_BACK}({factor})" if link.factor < 0 else _BACK + factor
    return Line(words, Ink.GRADIENT, link.id, f"{_BACK} ?" if scene.options.blanks else "")
