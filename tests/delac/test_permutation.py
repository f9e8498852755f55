import numpy as np
import pytest
from scipy import stats

import facestats as fs
from facestats.delac import draws
from facestats.scores import sweep as blocks
from plain_statistics import LAYOUTS, awkward, plain_cmc

both_experiments = pytest.mark.parametrize("vary", ["gallery", "probe"])


def random_scores(counts, seed=0):
    labels = np.repeat(np.arange(len(counts)), counts)
    return fs.Scores(np.random.default_rng(seed).random((len(labels),) * 2), labels, "distance")


@both_experiments
@pytest.mark.parametrize(("kind", "max_rank"), [("distance", 80), ("similarity", 3)])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_trial_equals_its_rerun_by_brute_force(layout, kind, max_rank, vary, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_CELLS", 150)
    monkeypatch.setattr(draws, "BATCH_CELLS", 1)
    example = awkward(layout, kind, seed=max_rank)
    run = fs.permute(example.scores, vary=vary, trials=70, max_rank=max_rank, rng=1)
    last = min(max_rank, len(set(example.gallery)))
    assert run.cmc.columns.tolist() == list(range(1, last + 1))
    for rates, probes, gallery in zip(run.cmc.to_numpy(), run.probes, run.gallery, strict=True):
        assert example.probes[probes].tolist() == run.subjects.tolist()
        assert example.gallery[gallery].tolist() == [*run.subjects, *run.distractors]
        assert example.counted[probes, gallery[: len(probes)]].all()
        np.testing.assert_allclose(rates, plain_cmc(example, probes, gallery, last))
    assert sorted([*run.subjects, *run.distractors, *run.unmated]) == example.scores.people.tolist()


@both_experiments
@pytest.mark.parametrize("people", [255, 256, 257, 300])
def test_counts_do_not_overflow_when_everyone_is_ahead(people, vary):
    labels = np.repeat(np.arange(people), 3)
    distances = (labels[:, None] == labels).astype(float)
    distances[labels == 0] = np.nan
    run = fs.permute(fs.Scores(distances, labels, "distance"), vary=vary, trials=2, max_rank=999)
    assert not run.cmc.iloc[:, :-1].any(axis=None)
    assert run.cmc[people].tolist() == [(people - 1) / people] * 2


@both_experiments
def test_one_side_is_fixed_and_the_other_is_uniform_over_the_remaining_images(vary):
    run = fs.permute(random_scores([4, 3, 2, 6]), vary=vary, trials=3000)
    fixed, varied = (run.probes, run.gallery)[:: 1 if vary == "gallery" else -1]
    assert (fixed == fixed[0]).all()
    assert sorted([*fixed[0], *np.unique(varied)]) == list(range(15))
    combinations = np.unique(varied, axis=0, return_counts=True)[1]
    assert len(combinations) == 3 * 2 * 1 * 5
    assert stats.chisquare(combinations).pvalue > 0.001


def test_the_fixed_set_depends_on_the_seed():
    scores = random_scores([4, 3])
    fixed = {tuple(fs.permute(scores, trials=1, rng=seed).probes[0]) for seed in range(100)}
    assert len(fixed) == 4 * 3


@both_experiments
def test_algorithms_share_draws_and_a_longer_run_extends_a_shorter(vary):
    one, other = random_scores([4] * 80, seed=1), random_scores([4] * 80, seed=2)
    short, long = fs.permute(one, vary=vary), fs.permute(one, vary=vary, trials=1000)
    rival = fs.permute(other, vary=vary, max_rank=5, rng=np.random.default_rng(0))
    assert short.cmc.equals(long.cmc[:100])
    for run in (long, rival):
        np.testing.assert_array_equal(run.probes[:100], short.probes)
        np.testing.assert_array_equal(run.gallery[:100], short.gallery)


def test_a_shared_generator_moves_on_without_changing_the_recorded_draws():
    scores, rng = random_scores([4] * 9), np.random.default_rng(3)
    first, second = fs.permute(scores, rng=rng), fs.permute(scores, rng=rng)
    np.testing.assert_array_equal(first.gallery, fs.permute(scores, rng=3).gallery)
    assert (first.gallery != second.gallery).any()


@both_experiments
def test_a_person_with_one_image_stays_in_the_gallery(vary):
    run = fs.permute(random_scores([3, 1, 3]), vary=vary)
    assert (run.subjects.tolist(), run.distractors.tolist()) == (["0", "2"], ["1"])
    assert (run.gallery[:, 2] == 3).all()
    assert "1 distractors" in repr(run)


@both_experiments
def test_nothing_to_vary_is_refused(vary):
    with pytest.raises(fs.InputError, match="nobody has more than one mate"):
        fs.permute(random_scores([2, 2, 1]), vary=vary)
    with pytest.raises(fs.InputError, match="no probe has a mate"):
        fs.permute(random_scores([1, 1, 1]), vary=vary)


def test_a_gallery_of_one_image_each_lets_only_the_probes_vary():
    distances = [[0, 1], [1, 0], [1, 0]]
    scores = fs.Scores(distances, probes=list("AAB"), gallery=list("AB"), kind="distance")
    assert set(fs.permute(scores, vary="probe").cmc[1]) == {0.5, 1}
    with pytest.raises(fs.InputError, match="more than one mate"):
        fs.permute(scores, vary="gallery")


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"trials": 0}, "trials must be"),
        ({"trials": 1.5}, "trials must be"),
        ({"trials": 10**12}, "at most 1,000,000"),
        ({"max_rank": 0}, "max_rank must be"),
        ({"vary": "probes"}, "vary must be"),
        ({"rng": -1}, "rng must be"),
    ],
)
def test_bad_options_are_refused(option, message):
    with pytest.raises(fs.InputError, match=message):
        fs.permute(random_scores([3, 3]), **option)
