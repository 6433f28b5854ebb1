# For plant_faults.py: in `file`, `wrong` takes the place of `right`, and `test` must then fail.
look-ahead term dropped from learning:
  file: model/learning.py
  right: 'blend(target, 1.0, ahead, lookahead)'
  wrong: 'pass'
  test: tests/model/test_likelihood.py::test_worked_values
rules swapped in the parameters:
  file: model/parameters.py
  right: 'self if rule == "td" else'
  wrong: 'self if rule != "td" else'
  test: tests/model/test_fitting.py::test_td_is_never_below_hebbian[0]
rules swapped in predictions:
  file: model/context_model.py
  right: '(settings or Parameters()).under(rule)'
  wrong: '(settings or Parameters()).under("td")'
  test: tests/app/test_models.py::test_predict_shows_what_td_adds
wrong denominator, with targets that are gone:
  file: analysis/measures/transitions.py
  right: 'goes_on[row, left] & (reached > left)'
  wrong: 'goes_on[row, left]'
  test: tests/analysis/test_transitions.py::test_what_makes_and_breaks_a_transition
wrong denominator in the reported rate:
  file: analysis/inference/rates.py
  right: 'made / possible if possible'
  wrong: 'made / lists if possible'
  test: tests/analysis/inference/test_estimates.py::test_a_rate_is_over_its_opportunities_and_people_are_its_unit
wrong denominator in the contrast:
  file: analysis/inference/contrast.py
  right: 'weights / max(size, 1)'
  wrong: 'weights / max(len(weights), 1)'
  test: tests/analysis/inference/test_estimates.py::test_the_contrast_is_the_critical_rate_minus_the_control_rate
lag off by one:
  file: analysis/measures/lags.py
  right: 'np.arange(1 - length, length)'
  wrong: 'np.arange(1 - length, length) + 1'
  test: tests/analysis/test_transitions.py::test_lags_are_counted_from_the_word_just_recalled
intrusion does not break a transition:
  file: analysis/measures/recalls.py
  right: 'elif w == cue:'
  wrong: 'elif w == cue or number[w] == BREAK:'
  test: tests/analysis/test_transitions.py::test_what_makes_and_breaks_a_transition
step of a prediction off by one:
  file: analysis/measures/transitions.py
  right: 'step=outputs_so_far[row, left]'
  wrong: 'step=outputs_so_far[row, left] - 1'
  test: tests/analysis/test_transitions.py::test_a_chance_s_step_is_the_model_s_next_output
step of a prediction counts intrusions:
  file: analysis/measures/transitions.py
  right: 'np.pad(recalls.outputs >= 0,'
  wrong: 'np.pad(recalls.outputs != PAD,'
  test: tests/analysis/test_transitions.py::test_a_chance_s_step_is_the_model_s_next_output
control not matched for presentations:
  file: stimuli/pairs.py
  right: ' and shown[other] == shown[target]'
  wrong: ''
  test: tests/stimuli/test_pairs.py
control added in the contrast:
  file: analysis/inference/contrast.py
  right: '1, -criticals /'
  wrong: '1, criticals /'
  test: tests/analysis/inference/test_estimates.py::test_the_contrast_is_the_critical_rate_minus_the_control_rate
backward pairs in the contrast:
  file: analysis/inference/contrast.py
  right: ' & ~found.backward'
  wrong: ''
  test: tests/analysis/inference/test_estimates.py::test_backward_pairs_stay_out_of_the_test
contrast tested against zero:
  file: analysis/inference/contrast.py
  right: '(c.made - predicted)'
  wrong: 'c.made'
  test: tests/analysis/inference/test_verdict.py::test_the_i_b_excess_is_centred_under_hebbian_learning
uncertainty of the fit dropped:
  file: analysis/inference/contrast.py
  right: 'c.row) - pull'
  wrong: 'c.row)'
  test: tests/analysis/inference/test_estimates.py::test_the_excess_s_error_matches_a_jackknife_that_refits
lists as the unit of the tests:
  file: analysis/inference/pooled.py
  right: 'np.bincount(who[part], column, len(own))'
  wrong: 'np.bincount(np.arange(len(column)) % len(own), column, len(own))'
  test: tests/analysis/inference/test_estimates.py::test_copies_of_each_person_s_lists_add_no_certainty
lists as the unit of the rate intervals:
  file: analysis/inference/rates.py
  right: 'np.unique(recalls.subject[found.row],'
  wrong: 'np.unique(found.row,'
  test: tests/analysis/inference/test_estimates.py::test_a_rate_is_over_its_opportunities_and_people_are_its_unit
cross-validation on the training lists:
  file: analysis/inference/cross_validation.py
  right: '= trials.take(fold != k),'
  wrong: '= trials,'
  test: tests/analysis/inference/test_estimates.py::test_held_out_people_are_predicted_worse_than_fitted_ones
hebbian from mere non-significance:
  file: analysis/inference/verdict.py
  right: 'if not tests.error_small.p < level:'
  wrong: 'if False:'
  test: tests/analysis/inference/test_verdict.py::test_the_rule_at_its_bars
a verdict although the model misfits:
  file: analysis/inference/verdict.py
  right: 'Ground.MISFIT if misfit else'
  wrong: 'Ground.MISFIT if False else'
  test: tests/analysis/inference/test_verdict.py::test_a_model_that_misfits_gives_no_verdict
td without the look-ahead test:
  file: analysis/inference/verdict.py
  right: 'if tests.lookahead.p < level'
  wrong: 'if True'
  test: tests/analysis/inference/test_verdict.py::test_the_rule_at_its_bars
no margin below the smallest effect:
  file: analysis/inference/config.py
  right: 'MARGIN = 0.75'
  wrong: 'MARGIN = 1'
  test: tests/analysis/inference/test_verdict.py::test_the_rule_at_its_bars
no margin above zero:
  file: analysis/inference/config.py
  right: 'NEGLIGIBLE = 0.2'
  wrong: 'NEGLIGIBLE = 0'
  test: tests/analysis/inference/test_verdict.py::test_the_rule_at_its_bars
anticipation left out of the rivals:
  file: analysis/inference/config.py
  right: 'name != "unlearning"'
  wrong: 'name not in ("unlearning", "anticipation")'
  test: tests/analysis/inference/test_verdict.py::test_what_else_explains_a_high_i_b_is_named[anticipation]
halves of the session swapped:
  file: analysis/report/robustness.py
  right: 'sessions.cumcount() < sessions'
  wrong: 'sessions.cumcount() >= sessions'
  test: tests/analysis/report/test_results.py::test_each_half_of_the_session_is_in_its_own_row_of_the_robustness_table
