import array
import ctypes
import math
import random

import numpy as np
import pytest

from tests.corrections.reference import ReferenceIndex
from touchline.ext.correction_index import CorrectionIndex

FLAT = [2.0] * 15


def flat_but(slot, metres):
    return [*FLAT[:slot], metres, *FLAT[slot + 1 :]]


def similarity(mean_metres):
    return pytest.approx(math.exp(-5 * (mean_metres / 3) ** 2), rel=1e-12)


def assert_same_match(index, reference, slots, goal_slot):
    expected = reference.match(slots, goal_slot)
    assert index.match(slots, goal_slot) == (expected and (expected[0], pytest.approx(expected[1], rel=1e-9)))
    return expected is not None


def scattered(rng, _step):
    level = rng.uniform(0.6, 5)
    return [level + rng.uniform(-0.6, 0.6) for _ in range(15)]


def tied(rng, _step):
    return [rng.choice([2.047, 2.048]) for _ in range(15)]


def duplicated(rng, _step):
    return FLAT if rng.random() < 0.8 else flat_but(rng.randrange(15), rng.choice([0.0, 2.001, 5.0]))


def clustered(rng, _step):
    """Leaves of every width, with now and then a state far outside them."""
    level, spread = rng.choice([(1.0, 0.004), (2.0, 0.1), (2.1, 0.3), (3.5, 0.9)])
    slots = [level + rng.uniform(-spread, spread) for _ in range(15)]
    return slots if rng.random() < 0.99 else [*slots[1:], 5.0]


def rising(_rng, step):
    return [step * 0.002] * 15


def extreme(rng, _step):
    """Sums of differences that pass 16 bits."""
    level = rng.choice([0.0, 4.5])
    return [level + rng.uniform(0, 0.6) for _ in range(15)]


@pytest.mark.parametrize("goal_slots", [range(-1, 16), (3, 7), (15,)], ids=["any", "two", "behind"])
@pytest.mark.parametrize("state", [scattered, tied, duplicated, clustered, rising, extreme])
def test_equals_algorithm_3_while_growing_and_shrinking(state, goal_slots):
    rng = random.Random(f"{state.__name__} {goal_slots}")
    index, reference = CorrectionIndex(), ReferenceIndex()
    stored, step, matches = [], 0, 0
    for size, chance_to_add in ((2400, 0.9), (20, 0.1), (300, 0.9), (0, 0.0)):
        while len(stored) != size:
            step += 1
            if rng.random() < chance_to_add:
                stored.append(rng.getrandbits(64) - 2**63)
                order = rng.choice([None, None, rng.randrange(-5, 50)])
                arguments = (stored[-1], state(rng, step), rng.choice(goal_slots))
                index.add(*arguments, order=order)
                reference.add(*arguments, order=order)
            elif stored:
                gone = stored.pop(rng.choice([0, -1, rng.randrange(len(stored))]))
                index.remove(gone)
                reference.remove(gone)
            if step % (30 if len(stored) < 300 else 150) == 0:
                slots = state(rng, rng.randrange(step))
                matches += assert_same_match(index, reference, slots, rng.choice(goal_slots))
        assert len(index) == size
    assert matches > 20
    assert index.match(FLAT, goal_slots[0]) is None


@pytest.mark.parametrize("seed", range(20))
def test_equals_algorithm_3_under_any_settings(seed):
    rng = random.Random(seed)
    settings = {
        "scale": rng.choice([0.5, 3.0, 40.0]),
        "k": rng.uniform(0.1, 10),
        "threshold": rng.choice([0.0, 0.5, 0.99]),
        "min_overlap": rng.randint(1, 15),
    }
    index, reference = CorrectionIndex(**settings), ReferenceIndex(**settings)
    for number in range(300):
        arguments = (number, extreme(rng, 0), rng.choice([-1, 0, 7, 7, 7, 14]))
        index.add(*arguments)
        reference.add(*arguments)
    for goal_slot in range(-1, 16):
        assert_same_match(index, reference, rng.choice([scattered, extreme])(rng, 0), goal_slot)


@pytest.mark.parametrize("width", [0.255, 0.256, 0.6, 2.1, 4.9])
@pytest.mark.parametrize("goal_slot", [4, 7])
def test_a_tie_is_found_however_wide_the_set_is(width, goal_slot):
    """The newer state lies across a coarse rounding edge in every slot, and its rival does not."""
    for edge in range(64, 129):
        for side in (1, -1):
            state = [(edge - (side > 0)) / 1000] * 15
            best = [metres + side * 0.001 for metres in state]
            rival = [metres - side * 0.001 for metres in state]
            index = CorrectionIndex()
            for number, slots in enumerate([[0] * 15, [width] * 15, [width] * 15, rival, best]):
                index.add(number, slots, 7)
            assert index.match(state, goal_slot) == (4, similarity(0.001))


def test_the_farthest_states_still_compare_exactly():
    index = CorrectionIndex(threshold=0)
    for number in range(400):
        index.add(number, [5 - (399 - number) * 0.003] * 15, 7)
    assert index.match([0] * 15, 7) == (0, similarity(3.803))


def test_the_deepest_tree_gives_every_correction_back():
    states = [[0.0] * 15] * 1100
    states += [
        [2**bit / 1000 * (slot == axis) for slot in range(15)] for bit in range(13) for axis in range(15)
    ]
    index = CorrectionIndex()
    for number, slots in enumerate(states):
        index.add(number, slots, 7)
    for number, slots in reversed(list(enumerate(states))):
        assert index.match(slots, 7) == (number, 1.0)
        index.remove(number)


def test_goal_slots_are_aligned_and_counted_twice():
    index = CorrectionIndex()
    index.add(1, flat_but(9, 3.0), 9)
    assert index.match(flat_but(4, 3.0), 4) == (1, 1.0)
    assert index.match(FLAT, 4) == (1, similarity(2 / 11))
    assert index.match(FLAT, 2) == (1, similarity(2 / 9))
    assert index.match(FLAT, 1) is None


@pytest.mark.parametrize("behind", [-1, 15])
def test_a_goal_behind_matches_only_the_same_side(behind):
    index = CorrectionIndex(min_overlap=1)
    index.add(1, flat_but(0, 3.0), behind)
    assert index.match(FLAT, behind) == (1, similarity(1 / 15))
    assert [goal for goal in range(-1, 16) if index.match(FLAT, goal)] == [behind]


def test_a_match_needs_more_than_the_threshold():
    index = CorrectionIndex()
    index.add(1, FLAT, 7)
    reached = index.match([2.435] * 15, 7)[1]
    assert index.match([2.436] * 15, 7) is None
    strict = CorrectionIndex(threshold=reached)
    strict.add(1, FLAT, 7)
    assert strict.match([2.435] * 15, 7) is None


@pytest.mark.parametrize("goal_slots", [(7, 12), (12, 7)])
def test_the_newest_wins_a_tie_across_overlaps(goal_slots):
    index = CorrectionIndex()
    index.add(9, [2.1] * 15, goal_slots[0])
    index.add(1, [1.9] * 15, goal_slots[1])
    assert index.match(FLAT, 7)[0] == 1


def test_order_stands_in_for_age():
    index = CorrectionIndex()
    index.add(1, FLAT, 7, order=100)
    index.add(2, FLAT, 7, order=50)
    assert index.match(FLAT, 7)[0] == 1
    index.add(3, FLAT, 7)
    assert index.match(FLAT, 7)[0] == 3
    index.add(4, FLAT, 7, order=2**63 - 1)
    index.add(5, FLAT, 7)
    assert index.match(FLAT, 7)[0] == 5


def test_distances_are_capped_and_rounded():
    index = CorrectionIndex()
    index.add(1, [1e300, 5.0, 1.2344, *FLAT[3:]], 7)
    assert index.match([5.0, 7.0, 1.2336, *FLAT[3:]], 7) == (1, 1.0)


@pytest.mark.parametrize(
    "convert",
    [
        tuple,
        lambda slots: array.array("f", slots),
        lambda slots: (ctypes.c_double * 15)(*slots),
        lambda slots: memoryview(b"\0" + array.array("d", slots).tobytes())[1:].cast("d"),
        lambda slots: np.repeat(np.float32(slots), 3)[::3],
        lambda slots: np.float64(slots[::-1])[::-1],
        lambda slots: np.array(slots, ">f8"),
        lambda slots: np.array(slots, np.float16),
        lambda slots: np.array(slots, np.int32),
        lambda slots: np.array(slots, object),
    ],
)
def test_slots_come_in_any_sequence_or_buffer(convert):
    slots = [0, 1, 2, 3, 4, 5, 4, 4, 3, 3, 2, 2, 1, 1, 1]
    index = CorrectionIndex()
    index.add(np.int64(1), convert(slots), np.int8(7))
    assert index.match(slots, 7) == index.match(slots=convert(slots), goal_slot=7) == (1, 1.0)


@pytest.mark.parametrize(
    ("slots", "goal_slot", "error", "cause"),
    [
        (FLAT[1:], 7, ValueError, "15 distances, not 14"),
        (np.ones(16), 7, ValueError, "15 distances, not 16"),
        (np.ones((15, 1)), 7, ValueError, "1 dimension, not 2"),
        (flat_but(3, math.nan), 7, ValueError, "slot 3 .* nan"),
        (np.float32(flat_but(14, math.inf)), 7, ValueError, "slot 14 .* inf"),
        (flat_but(0, -0.0001), 7, ValueError, "slot 0 .* -0.0001"),
        (flat_but(2, 10**400), 7, ValueError, "slot 2 is too large"),
        (flat_but(5, None), 7, TypeError, "slot 5 must be a number, not NoneType"),
        ("1" * 15, 7, TypeError, "slots .* not str"),
        (bytes(15), 7, TypeError, "slots .* not bytes"),
        (dict.fromkeys(range(15), 1.0), 7, TypeError, "slots .* not dict"),
        (None, 7, TypeError, "slots .* not NoneType"),
        (FLAT, 16, ValueError, "goal_slot must be from -1 to 15, not 16"),
        (FLAT, -2, ValueError, "goal_slot"),
        (FLAT, 2**64 + 7, ValueError, "goal_slot"),
        (FLAT, 7.0, TypeError, "goal_slot must be an integer"),
    ],
)
def test_a_bad_state_is_refused(slots, goal_slot, error, cause):
    index = CorrectionIndex()
    with pytest.raises(error, match=cause):
        index.add(1, slots, goal_slot)
    with pytest.raises(error, match=cause):
        index.match(slots, goal_slot)
    assert len(index) == 0


def test_a_bad_id_or_order_changes_nothing():
    index = CorrectionIndex()
    index.add(1, FLAT, 7)
    with pytest.raises(ValueError, match="correction 1 is already"):
        index.add(1, [4.0] * 15, 7)
    with pytest.raises(ValueError, match="correction_id"):
        index.add(2**63, FLAT, 7)
    with pytest.raises(TypeError, match="correction_id"):
        index.add("2", FLAT, 7)
    with pytest.raises(TypeError, match="order"):
        index.add(2, FLAT, 7, order=1.5)
    for unknown in (2, 2**64 + 1):
        with pytest.raises(KeyError, match=str(unknown)):
            index.remove(unknown)
    assert [candidate for candidate in (1, 2, 2**64 + 1, "1", None) if candidate in index] == [1]
    assert (len(index), index.match(FLAT, 7)) == (1, (1, 1.0))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("scale", [0, -1, math.inf, math.nan]),
        ("k", [0, -1, math.inf, math.nan]),
        ("threshold", [-0.1, 1, math.nan]),
        ("min_overlap", [0, 16]),
    ],
)
def test_bad_settings_are_refused(name, values):
    for value in values:
        with pytest.raises(ValueError, match=f"^{name} must"):
            CorrectionIndex(**{name: value})
    with pytest.raises(TypeError, match=f"^{name} must"):
        CorrectionIndex(**{name: "1"})
