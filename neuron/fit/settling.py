"""Going down from a point by whichever solver suits the cost, until no small move lowers it."""

from __future__ import annotations

from itertools import islice

from neuron.fit.kinks import rounded_descent
from neuron.fit.minimizer import quasi_newton
from neuron.fit.objective import Point
from neuron.fit.search import Search
from neuron.fit.squares import is_least_squares, least_squares
from neuron.fit.survey import Survey, is_lower

_MOST_ROUNDS = 20
_STEPS = 200  # of L-BFGS, before the curvature is measured anew
# As shares of the cost: how coarsely to look at it from afar, and from close to the minimum.
_FROM_AFAR, _FROM_CLOSE = 1e-1, 1e-4


def settle(search: Search, survey: Survey | None = None, rounds: int = _MOST_ROUNDS) -> bool:
    """Tell whether the minimum was reached."""
    survey = survey or Survey(search.objective)
    for turn in range(rounds):
        descend(search, survey, is_first=turn == 0)
        if is_settled(search, survey):
            return True
    return False


def descend(search: Search, survey: Survey, is_first: bool = True, is_rough: bool = False) -> None:
    """A rough descent only shows where a start leads, and takes no care over kinks."""
    objective = search.objective
    if is_least_squares(objective):
        axes = least_squares(search, by_sensitivity=not is_first)
        if axes is not None:
            survey.adopt(axes)
            if is_first:
                return
    if not objective.is_network:  # whose random start suits its parameters as they are
        if _has_kinks(search) and not is_rough:
            search.follow(rounded_descent(objective, search.best, survey, _FROM_AFAR))
            return
        share = _FROM_AFAR if is_first else _FROM_CLOSE
        survey.look(search.cost, search.best, share * (abs(search.lowest) or 1.0))
    search.follow(islice(quasi_newton(search.cost, search.best, survey.coordinates), _STEPS))


def is_settled(search: Search, survey: Survey) -> bool:
    """Whether no small move lowers the cost. If one does, it is taken."""
    lower = survey.lower_nearby(search.cost, search.best) or _lower_along_a_kink(search, survey)
    if lower is not None:
        search.step(lower)
    return lower is None


def _lower_along_a_kink(search: Search, survey: Survey) -> Point | None:
    """On a kink, the only way down may be along its crease, which no axis follows."""
    if not _has_kinks(search):
        return None
    lower = None
    for point in rounded_descent(search.objective, search.best, survey, _FROM_CLOSE):
        if is_lower(search.cost, point, lower or search.best):
            lower = point
            if search.objective.is_network:  # which is not worth following to the end
                break
    return lower


def _has_kinks(search: Search) -> bool:
    return search.objective.replay.is_piecewise and not search.objective.is_convex
