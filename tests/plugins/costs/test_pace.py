import numpy as np
import pytest

from alframe import Work
from alframe_plugins.costs.pace import Pace


def answers(person, count, seed=0):
    """Work of many shapes, and the seconds that the person takes over it, give or take a quarter."""
    rng = np.random.default_rng(seed)
    work = Work(rng.integers(3, 30, count), rng.integers(0, 30, count), rng.poisson(2, count), rng.poisson(0.8, count))
    return work, person.seconds(work) * rng.lognormal(0, 0.25, count)


def worst_error(fitted, person):
    work, _ = answers(person, 200, seed=1)
    return np.abs(np.log(fitted.seconds(work) / person.seconds(work))).max()


@pytest.mark.parametrize("person", [Pace(rest=0.1), Pace(rest=1.0), Pace(question=5, word=0.7, correction=2)])
def test_a_fit_finds_the_person_despite_coffee_breaks(person):
    work, seconds = answers(person, 400)
    seconds[::10] += 900
    seconds[2::20] += 40
    seconds[1::25] = 0  # untimed
    assert worst_error(Pace().fitted(work, seconds), person) < 0.2 < worst_error(Pace(), person)


def test_one_long_break_or_no_answer_leaves_it_alone():
    work, _ = answers(Pace(), 1)
    assert Pace().fitted(work, np.array([3600.0])) == Pace()
    assert Pace().fitted(Work.of([]), np.empty(0)) == Pace()


def test_it_follows_someone_who_has_sped_up():
    work, seconds = answers(Pace(), 1500)
    seconds[:1000] *= 3
    assert worst_error(Pace().fitted(work, seconds), Pace()) < 0.2
