"""The true value of each item, from workers whose habits are pooled. MARTA uses it for labels and for marks.

Each round fits the workers' habits, learns how far workers differ, and fits what the whole crowd shares. A crowd of
equals comes out as a vote, and one whose workers differ or lean comes out as Dawid-Skene. An answer is always judged
by habits from which its own influence is taken out, or a worker with few answers would vouch for themself.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.optimize import Bounds, minimize

from ratcot.core.arrays import Bools, Floats, Ints
from ratcot.crowd.habits import Expectation, Likelihood, by_habit, kinds, log_odds, normalize
from ratcot.crowd.votes import Answers

TOLERANCE = 5e-3
MOST_ROUNDS = 60
_BLOCK_CELLS = 100_000  # answers × values², worked on at once. What the crowd shares is learned from one block
_LEAST_BLOCK = 2000  # answers
_SPREAD_WEIGHT = 2  # the expected spread of habits counts as much as this many well-known workers
_HARD_SHARE, _HARD_SPREAD = 0.2, 0.35  # what is expected of the share of hard items
_NEARLY_EVEN, _EVEN_SPREAD = 0.15, 0.02  # in log odds. For two values, nearly even is up to 57 to 43
_FAINT = 0.3  # a weight of the text below which it checks no vote
_IMPOSSIBLE = -1e6  # the log chance of a value that an anchor rules out
_CURVATURE = 0.08  # about what one answer tells of a log odds. It only scales the optimizer's steps


@dataclass(frozen=True, eq=False)
class Beliefs:
    """What is expected before any answer. Spreads are standard deviations of log odds."""

    confusion: Floats  # [answer, truth], of a usual worker
    shares: Floats  # [values]
    crowd_spread: tuple[float, float, float]  # of the crowd's skill, leans and quirks around `confusion`
    worker_spread: tuple[float, float, float]  # of workers around their crowd
    share_spread: float
    often_even: bool  # whether `shares` is often met exactly, as where a study is balanced by design
    slope_spread: float  # of the weight of each reading of the text
    hard_items: bool  # whether on some items all workers do little better than guess


@dataclass(frozen=True, eq=False)
class Pooled:
    posterior: Floats  # [items, values]
    prior: Floats  # the same before any answer: the shares of the values, and the text as far as it is trusted
    trace: list[float]  # the largest change of a posterior in each round
    passes: int  # E-steps over all answers

    @property
    def converged(self) -> bool:
        return self.trace[-1] < TOLERANCE


@dataclass(frozen=True, eq=False)
class _Block:
    """Some items with all their answers. Each answer has a column of habits to itself."""

    items: Ints
    worker: Ints  # [answers]
    likelihood: Likelihood


def pool(answers: Answers, beliefs: Beliefs, readings: Floats, report: Callable[[float], None]) -> Pooled:
    """`readings` is evidence from the text, [readings, values, items]. There must be at least one answer."""
    fit = _Fit(answers, beliefs, readings)
    sample = fit.blocks[0]
    held_out: Floats = np.zeros((len(fit.habits), len(sample.worker)))
    posterior = answers.shares()[sample.items].T
    trace: list[float] = []
    may_be_even = beliefs.often_even
    while len(trace) < MOST_ROUNDS:
        fit.step_crowd(sample, held_out)
        fit.fit_workers()
        held_out = fit.held_out(sample)
        before, posterior = posterior, fit.expect(sample, held_out).posterior.sum(axis=0)
        trace.append(float(np.abs(posterior - before).max()))
        report(1 - 0.75 ** len(trace))
        if may_be_even and trace[-1] < 4 * TOLERANCE:  # the shares have all but come to rest
            may_be_even = False
            if fit.is_unchecked():  # whatever it found is chance, and could only overrule an item's one answer
                usual = _Fit(answers, beliefs, readings)
                return Pooled(usual.posterior().T, usual.prior().T, [0.0], fit.passes)
            if fit.prefer_even_shares():
                continue
        if trace[-1] < TOLERANCE:
            break
    if beliefs.hard_items:
        fit.allow_hard_items(sample, held_out)
    return Pooled(fit.posterior().T, fit.prior().T, trace, fit.passes)


class _Fit:
    def __init__(self, answers: Answers, beliefs: Beliefs, readings: Floats) -> None:
        self._answers, self._beliefs, self._readings = answers, beliefs, readings
        self._values, self._kinds = answers.values, kinds(answers.values)
        self._everything = Likelihood(answers)
        self.blocks = list(_blocks(answers))
        self.passes = 0
        self._levels = 1  # of clarity
        # What the crowd shares, in one vector: habits, shares of the values, shares of clarity, slopes of the text.
        self._sizes = [len(self._kinds), answers.values, 2, len(readings)]
        self._crowd: Floats = np.zeros(sum(self._sizes))
        self._share_spread = beliefs.share_spread
        self._last_step, self._pace = self._crowd, 1.0
        self.habits: Floats = np.zeros((len(self._kinds), answers.workers))
        self._variance = np.square(beliefs.worker_spread)  # of each kind of habit among the workers
        self._uncertainty = np.zeros_like(self.habits)  # the posterior variance of each habit
        self._cells = by_habit(np.ones((answers.values, answers.values, 1))) / answers.values

    def _try_even_start(self, block: _Block, habits: Floats) -> None:
        """From the usual start, a crowd that leans hard can pass for items of one value. So try another."""
        first, best = self._crowd, self.expect(block, habits).log_likelihood
        sound = np.trace(normalize(self._odds(np.zeros((len(habits), 1))))[0])[0] > 1 or self._answers.anchored().any()
        self._crowd = np.zeros_like(first)
        # Skill and leans first, with some skill left, or a long step could swap the values.
        held = np.concatenate([self._kinds == 2, np.repeat([True, False, False], self._sizes[1:])])
        confusion = self._beliefs.confusion
        self._fit_crowd(block, habits, held, least_skill=0.5 - np.log(confusion[0, 0] / confusion[1, 0]))
        self._fit_crowd(block, habits)
        # Swapped values fit just as well, so the usual start stands only if it left the crowd better than guessing.
        if sound and self.expect(block, habits).log_likelihood < best + 1:
            self._crowd = first

    def step_crowd(self, block: _Block, habits: Floats) -> None:
        """Where few answers pin it down, the crowd and its workers can chase each other. So a step back is shorter."""
        before = self._crowd
        self._fit_crowd(block, habits)
        if self._beliefs.often_even and not self.passes:
            self._try_even_start(block, habits)
        step = self._crowd - before
        if step @ self._last_step < -0.5 * np.linalg.norm(step) * np.linalg.norm(self._last_step):
            self._pace /= 2
        self._crowd, self._last_step = before + self._pace * step, step

    def is_unchecked(self) -> bool:
        """Whether nothing checks any answer: no second answer, no anchor, and no text that counts."""
        slopes = self._crowd[sum(self._sizes[:3]) :]
        return bool(self._answers.counts().max() < 2 and not self._answers.anchored().any() and slopes.sum() < _FAINT)

    def prefer_even_shares(self) -> bool:
        """Draws shares that came out nearly even to even, and returns whether it did.

        Few votes cannot tell uneven shares from a crowd that leans, and many studies are balanced by design.
        """
        if np.log(self.prior()[:, self._answers.answered()].mean(axis=1) + 1e-9).std() > _NEARLY_EVEN:
            return False
        self._share_spread, self._last_step, self._pace = _EVEN_SPREAD, np.zeros_like(self._crowd), 1.0
        return True

    def allow_hard_items(self, block: _Block, habits: Floats) -> None:
        """Last, and with the leans and shares held, or the hard items could pass for one of the values."""
        self._levels = 2
        held = np.concatenate([self._kinds > 0, np.repeat([True, False, False], self._sizes[1:])])
        self._fit_crowd(block, habits, held)

    def _fit_crowd(
        self, block: _Block, habits: Floats, held: Bools | bool = False, least_skill: float = -np.inf
    ) -> None:
        beliefs, readings = self._beliefs, self._readings[:, :, block.items]

        def likelihood(crowd: Floats) -> tuple[float, Floats]:
            self._crowd = crowd
            expected = self.expect(block, habits)
            levels, values = self._priors(block.items)
            surprise = expected.posterior.sum(axis=0) - np.exp(values)
            gradients = [
                by_habit(expected.gradient.sum(axis=2, keepdims=True))[:, 0],
                surprise.sum(axis=1),
                np.resize(expected.posterior.sum(axis=(1, 2)) - len(block.items) * np.exp(levels), 2),
                np.tensordot(readings, surprise),
            ]
            return expected.log_likelihood, np.concatenate(gradients)

        others = np.repeat([self._share_spread, _HARD_SPREAD, beliefs.slope_spread], self._sizes[1:])
        spread = np.concatenate([np.take(beliefs.crowd_spread, self._kinds), others])
        seen = np.concatenate([len(block.worker) * self._cells[:, 0], np.full(len(others), len(block.items))])
        # Text may count for nothing, but never against itself.
        lowest = np.repeat([-np.inf, -np.inf, -np.inf, 0], self._sizes)
        lowest[0] = least_skill
        limits = np.where(held, self._crowd, lowest), np.where(held, self._crowd, np.inf)
        self._crowd = _maximize(likelihood, self._crowd, spread**2, seen, limits)

    def fit_workers(self) -> None:
        """Their habits, how sure those are, and from both how far workers differ (MacKay's update)."""
        log_prior, variance = self._log_prior(slice(None)), self._variance[self._kinds, None]

        def likelihood(habits: Floats) -> tuple[float, Floats]:
            self.passes += 1
            expected = self._everything.expect(self._odds(habits), log_prior)
            return expected.log_likelihood, by_habit(expected.gradient)

        self.habits = _maximize(likelihood, self.habits, variance, self._cells * self._answers.by_worker())
        information = np.zeros_like(self.habits)
        for block in self.blocks:
            information += [np.bincount(block.worker, row**2, self._answers.workers) for row in self._scores(block)]
        self.passes += 1
        self._uncertainty = 1 / (information + 1 / variance)
        squares = np.bincount(self._kinds, np.square(self.habits).sum(axis=1))
        known = np.bincount(self._kinds, (information * self._uncertainty).sum(axis=1))
        self._variance = (squares + _SPREAD_WEIGHT * np.square(self._beliefs.worker_spread)) / (known + _SPREAD_WEIGHT)

    def held_out(self, block: _Block) -> Floats:
        """[habits, answers]: each worker's habits without that answer, by one Newton step."""
        return self.habits.take(block.worker, axis=1) - self._scores(block) * self._uncertainty.take(block.worker, 1)

    def expect(self, block: _Block, habits: Floats) -> Expectation:
        return block.likelihood.expect(self._odds(habits), self._log_prior(block.items))

    def prior(self) -> Floats:
        """[values, items]"""
        return normalize(self._log_prior(slice(None))[0])[0]

    def posterior(self) -> Floats:
        posterior = self.prior()
        for block in self.blocks:
            posterior[:, block.items] = self.expect(block, self.held_out(block)).posterior.sum(axis=0)
        self.passes += 2
        return np.minimum(posterior, 1)

    def _scores(self, block: _Block) -> Floats:
        """[habits, answers]: how each answer pulls at its worker's habits."""
        return by_habit(self.expect(block, self.habits.take(block.worker, axis=1)).gradient)

    def _odds(self, habits: Floats) -> Floats:
        shared = log_odds(self._crowd[: len(habits), None], self._values) + np.log(self._beliefs.confusion)[:, :, None]
        return log_odds(habits, self._values) + shared

    def _priors(self, items: Ints | slice) -> tuple[Floats, Floats]:
        """The log chance of each level of clarity, and of each value for each item."""
        _, shares, levels, slopes = np.split(self._crowd, np.cumsum(self._sizes)[:-1])
        levels = levels[: self._levels] + np.log([1 - _HARD_SHARE, _HARD_SHARE][: self._levels])
        values = (shares + np.log(self._beliefs.shares))[:, None] + np.tensordot(slopes, self._readings[:, :, items], 1)
        return levels - normalize(levels)[1], values - normalize(values)[1]

    def _log_prior(self, items: Ints | slice) -> Floats:
        levels, values = self._priors(items)
        if self._answers.anchors is not None:
            anchors = self._answers.anchors[items]
            values[(anchors >= 0) & (anchors != np.arange(self._values)[:, None])] = _IMPOSSIBLE
        return levels[:, None, None] + values


def _blocks(answers: Answers) -> Iterator[_Block]:
    """The items that are answered or anchored, dealt out at random so that any block is a fair sample."""
    answered = np.flatnonzero(answers.answered() | answers.anchored())
    size = max(_BLOCK_CELLS // answers.values**2, _LEAST_BLOCK)
    count = min(max(1, len(answers.item) // size), int(answers.answered().sum()), np.iinfo(np.int16).max)
    block, place = np.zeros(answers.items, np.int16), np.zeros(answers.items, np.int32)
    shuffled = np.random.default_rng(0).permutation(answered)
    # Items with answers come first, so that every block has some.
    block[shuffled[np.argsort(~answers.answered()[shuffled], kind="stable")]] = np.arange(len(answered)) % count
    for items, chosen in zip(_grouped(block[answered], count), _grouped(block[answers.item], count), strict=True):
        place[answered[items]] = np.arange(len(items))
        own = Answers(
            place[answers.item[chosen]],
            np.arange(len(chosen)),
            answers.value[chosen],
            len(items),
            len(chosen),
            answers.values,
        )
        yield _Block(answered[items], answers.worker[chosen], Likelihood(own))


def _grouped(group: Ints, count: int) -> list[Ints]:
    return np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group, minlength=count))[:-1])


def _maximize(
    likelihood: Callable[[Floats], tuple[float, Floats]],
    start: Floats,
    variance: Floats,
    seen: Floats,
    limits: tuple[Floats, Floats] | None = None,
) -> Floats:
    """The most probable parameters under Gaussian priors around zero. `seen` counts the answers behind each."""
    scale = 1 / np.sqrt(_CURVATURE * seen + 1 / variance)

    def loss(scaled: Floats) -> tuple[float, Floats]:
        parameters = scaled.reshape(start.shape) * scale
        value, gradient = likelihood(parameters)
        pull = parameters / variance
        return float((parameters * pull).sum()) / 2 - value, ((pull - gradient) * scale).ravel()

    bounds = limits and Bounds(limits[0] / scale, limits[1] / scale)
    options = {"ftol": 1e-10, "gtol": 2e-2, "maxiter": 100}
    best = minimize(loss, (start / scale).ravel(), jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return best.x.reshape(start.shape) * scale
