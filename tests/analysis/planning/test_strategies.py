"""The strategies of the held-out worlds, on lists small enough to work out by hand."""

import numpy as np
import pytest

from recallab.analysis.planning.worlds import strategies
from recallab.analysis.planning.worlds.world import Handling

A, B, C, D, E = range(5)


def handled(strategy, strength, *orders):
    return strategy(strength, Handling.plain(np.array(orders)), np.random.default_rng(0))


def test_serial_order_starts_at_the_beginning_and_goes_forward():
    preference = handled(strategies.serial_order, 1, [A, B, C, D]).preference[0]
    assert preference[[-1, A, B, C]].argmax(axis=1).tolist() == [A, B, C, D]


def test_grouping_binds_a_group_and_moves_context_at_its_start():
    handling = handled(strategies.grouping, 1, [A, B, C, D, E])
    assert handling.preference[0, A, [B, C, E]].tolist() == [1, 1, 0]
    assert handling.pace[0, 0] > 1 > handling.pace[0, 1]


def test_a_repeat_gets_less_attention_the_sooner_it_comes():
    soon, late = handled(strategies.novelty, 0.5, [A, B, C, C, D], [A, B, C, A, D]).attention
    assert soon[3] < late[3] < late[0] < late[4]


def test_only_a_broken_pair_is_surprising():
    attention = handled(strategies.surprise, 1, [A, B, A, B, A, C]).attention[0]
    assert attention / attention[0] == pytest.approx([1, 1, 1, 1, 1, 2])


def test_forgetting_keeps_the_mean_attention_of_a_padded_list():
    attention = handled(strategies.forgetting, np.log(2), [A, B, C, -1]).attention[0]
    assert attention[:3] == pytest.approx(np.array([1, 2, 4]) * 3 / 7)


def test_wandering_attention_is_alike_for_neighbours():
    level = np.log(handled(strategies.wandering, 0.5, *[range(40)] * 50).attention)
    assert np.corrcoef(level[:, 1:].ravel(), level[:, :-1].ravel())[0, 1] > 0.6


def test_repeats_are_sought_first_and_most_after_another():
    preference = handled(strategies.repeats_first, 1, [A, B, C, A, C]).preference[0]
    assert preference[-1].tolist() == [1, 0, 1]
    assert preference[A, C] > preference[B, C]


def test_reminding_links_the_neighbours_of_two_showings():
    preference = handled(strategies.reminding, 1, [A, B, C, D, A, -1]).preference[0]
    assert np.argwhere(preference).tolist() == [[B, D], [D, B]]


def test_only_a_final_repeat_lingers():
    orders = handled(strategies.lingering, 1, [A, B, C, A], [A, B, A, -1], [A, B, A, C]).orders
    assert orders.tolist() == [[A, B, C, A, B], [A, B, A, B, -1], [A, B, A, C, -1]]


def test_opening_words_are_rehearsed_once_they_have_been_shown():
    orders = handled(strategies.opening_words, 1, *[[A, B, C, D, E, -1]] * 50).orders
    assert (orders[:, ::2] == [A, B, C, D, E, -1]).all()
    rehearsed = [set(column) for column in orders[:, 1::2].T]
    assert rehearsed == [{A}, {A, B}, {A, B, C}, {A, B, C}, {A, B, C}, {-1}]


def test_spare_time_goes_to_the_word_before_a_repeat():
    order = handled(strategies.spare_time, 1, [A, B, C, A, D]).orders[0]
    assert order[order >= 0].tolist() == [A, B, C, A, C, D]


def test_a_missed_word_is_hardly_encoded_and_hardly_moves_context():
    handling = handled(strategies.lapses, 0.25, *[range(40)] * 50)
    missed = handling.pace < 1
    assert missed.mean() == pytest.approx(0.25, abs=0.03)
    assert handling.attention[missed].max() < 0.1 < 1 <= handling.attention[~missed].min()


def test_context_jumps_where_a_pair_is_broken():
    pace = handled(strategies.boundaries, 0.5, [A, B, A, B, A, C]).pace[0]
    assert pace.tolist() == [1, 1, 1, 1, 1, 1.5]


def test_inference_favours_words_that_shared_a_neighbour():
    preference = handled(strategies.inference, 1, [A, B, C, D, E, A]).preference[0]
    assert preference[E, [A, B, C, D]].tolist() == [0, 1, 1, 0]


def test_a_repeated_word_leads_to_the_neighbours_of_one_showing():
    order = [A, B, C, D, B, E, -1]
    for strategy, expected in (
        (strategies.first_showing, [A, C]),
        (strategies.latest_showing, [D, E]),
    ):
        preference = handled(strategy, 1, order).preference[0]
        assert np.argwhere(preference).tolist() == [[B, item] for item in expected]
