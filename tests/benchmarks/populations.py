"""The populations that the calibration study draws its samples of people from.

Each method scores one sample: it takes the people's numbers and a random generator, and returns
scores by name.
"""

from functools import cached_property

import numpy as np
import pandas as pd
import peers

import facestats as fs

COLUMNS = (14, 16, 32, 128)
LADDER = (*range(16, 33, 2), 40, 48, 56, 64, 80, 96, 128)
FOLDS = 5


class Embedded:
    """A network's embeddings of LFW. Their first few columns make weaker matchers."""

    def __init__(self, file, metric):
        self.file, self.metric = file, metric

    @cached_property
    def saved(self):
        """The vectors and the person of each, for the people who have two images or more."""
        with np.load(self.file) as file:
            vectors, subjects = file["embeddings"], file["subjects"]
        _, person, counts = np.unique(subjects, return_inverse=True, return_counts=True)
        mated = np.flatnonzero(counts[person] > 1)
        mated = mated[np.argsort(person[mated], kind="stable")]
        return vectors[mated].astype("f4"), np.unique(person[mated], return_inverse=True)[1]

    @property
    def size(self):
        return self.saved[1].max() + 1

    def all_against_all(self, people, rng):
        vectors, who = self._sample(people)
        return self._scored(_columns(vectors, COLUMNS), who)

    def fixed_counts(self, people, rng):
        """Every study has the same numbers of images, which are the population's quantiles."""
        vectors, person = self.saved
        held, images = np.bincount(person), []
        places = (np.arange(len(people)) + 0.5) / len(people)
        for count in np.quantile(held, places[::-1], method="nearest"):
            chosen = rng.choice(np.flatnonzero(held >= count))
            images += list(rng.choice(np.flatnonzero(person == chosen), count, replace=False))
            held[chosen] = 0
        return self._scored(_columns(vectors[images], COLUMNS), person[images])

    def gallery(self, people, rng, enrolled=None):
        """Each person's first image is enrolled, and their others are probes."""
        vectors, who = self._sample(people)
        first = np.unique(who, return_index=True)[1]
        probes, gallery = np.delete(np.arange(len(who)), first), rng.permutation(first)[:enrolled]
        labels = {"probes": who[probes], "gallery": who[gallery]}
        return {
            name: fs.Scores.from_embeddings(
                each[probes], None, self.metric, gallery_vectors=each[gallery], **labels
            )
            for name, each in _columns(vectors, COLUMNS).items()
        }

    def strangers(self, people, rng):
        """The same with half of the people enrolled."""
        return self.gallery(people, rng, len(people) // 2)

    def pairs(self, people, rng):
        return _listed(self.all_against_all(people, rng), rng)

    def ladder(self, people, rng):
        """Sixteen matchers, each a little better than the last."""
        vectors, who = self._sample(people)
        return self._scored(_columns(vectors, LADDER), who)

    def twins(self, people, rng):
        """Sixteen equal matchers: 16 columns, with an amount of noise that varies by person."""
        vectors, who = self._sample(people)
        vectors, person = vectors[:, :16], np.unique(who, return_inverse=True)[1]
        amounts = 0.3 * vectors.std(axis=0).mean() * rng.lognormal(0, 0.4, (16, len(people), 1))
        noisy = vectors + amounts[:, person] * rng.standard_normal((16, *vectors.shape))
        return self._scored({f"twin {k}": each.astype("f4") for k, each in enumerate(noisy)}, who)

    def twin_pairs(self, people, rng):
        return _listed(self.twins(people, rng), rng)

    def runs(self, people, rng):
        """Two equal methods, with two runs and with five. A run is 12 columns, drawn at random."""
        vectors, who = self._sample(people)
        runs = self._scored({k: vectors[:, rng.permutation(128)[:12]] for k in range(7)}, who)
        runs = list(runs.values())
        return {"twin 0": runs[:2], "twin 1": runs[2:]}

    def four_methods(self, people, rng):
        """Four equal methods, with two, two, three and five such runs."""
        vectors, who = self._sample(people)
        runs = self._scored({k: vectors[:, rng.permutation(128)[:12]] for k in range(12)}, who)
        parts = np.split(np.arange(12), [2, 4, 7])
        return {f"twin {k}": [runs[run] for run in part] for k, part in enumerate(parts)}

    def weak_and_strong(self, people, rng):
        vectors, who = self._sample(people)
        return self._scored(_columns(vectors, (16, 128)), who)

    @cached_property
    def side(self):
        """Each person's side of the first principal component: two groups that really differ."""
        vectors, person = self.saved
        centres = pd.DataFrame(vectors).groupby(person).mean().to_numpy()
        along = np.linalg.svd(centres - centres.mean(axis=0), full_matrices=False)[0][:, 0]
        return along * along[0] > np.median(along * along[0])

    def _sample(self, people):
        vectors, person = self.saved
        chosen = np.isin(person, people)
        return vectors[chosen], person[chosen]

    def _scored(self, features, who):
        return {k: fs.Scores.from_embeddings(x, who, self.metric) for k, x in features.items()}


def _columns(vectors, counts):
    return {f"{count} columns": vectors[:, :count] for count in counts}


def _listed(scores, rng):
    """Up to 3 mates and about 20 rivals a person, in folds that share no one's mates."""
    who = next(iter(scores.values())).probe_ids
    row, column = np.triu_indices(len(who), 1)
    same = who[row] == who[column]
    mates = pd.Series(rng.permutation(np.flatnonzero(same)))
    rivals = rng.choice(np.flatnonzero(~same), 20 * (who.max() + 1), replace=False)
    chosen = np.r_[mates.groupby(who[row[mates]]).head(3), rivals]
    row, column = row[chosen], column[chosen]
    table = pd.DataFrame({"row": row, "column": column, "fold": who[row] % FOLDS})
    return {
        name: fs.Scores.from_pairs(
            table.assign(score=each.store.at(row, column)), subjects=who, kind=each.kind
        )
        for name, each in scores.items()
    }


class Bssr1:
    """Two real matchers with one probe a person, and a fusion that is mostly the first."""

    size = 517

    def __init__(self, folder):
        self.folder = folder

    @cached_property
    def matrices(self):
        c, g = (pd.read_csv(self.folder / f"face-{m}.csv", index_col=0).to_numpy() for m in "CG")
        c = np.where(c == -1, np.nan, c)
        return {"C": c, "G": g, "fused": c / np.nanstd(c) + 0.25 * g / g.std()}

    def gallery(self, people, rng):
        labels = {"probes": people, "gallery": people, "kind": "similarity"}
        return {k: fs.Scores(m[np.ix_(people, people)], **labels) for k, m in self.matrices.items()}


class Voxceleb:
    """Two real speaker verifiers on a list of pairs. No rule was chosen on these data."""

    size = 1190

    @cached_property
    def listed(self):
        """Each system's pairs, and the person of each recording."""
        tables = [
            pd.read_csv(file).sort_values(["ref_file", "com_file"]) for file in peers.voxceleb()
        ]
        place, names = pd.factorize(pd.concat([tables[0]["com_file"], tables[0]["ref_file"]]))
        row, column = np.split(place, 2)
        pairs = [
            pd.DataFrame({"row": row, "column": column, "score": t["sc"].array}) for t in tables
        ]
        return dict(zip(("light", "full"), pairs, strict=True)), pd.factorize(names.str[:7])[0]

    def pairs(self, people, rng):
        tables, person = self.listed
        chosen = np.isin(person, people)
        number, scores = chosen.cumsum() - 1, {}
        for name, table in tables.items():
            table = table[chosen[table["row"]] & chosen[table["column"]]]
            table = table.assign(row=number[table["row"]], column=number[table["column"]])
            scores[name] = fs.Scores.from_pairs(table, subjects=person[chosen], kind="similarity")
        return scores


def orl(people, rng):
    """Paper 1's 16 matchers, trained on those of ORL's 40 people who are not tested."""
    data = fs.faces.load("orl", test_people=len(people), seed=int(rng.integers(2**31)))
    return fs.matchers.paper1(data.train, data.test)


def always_failing(people, rng):
    """A nearly perfect matcher, and the same one failing on every mate of 4% of the people."""
    sound = fs.simulate(len(people), 4, noise={"": 0.45}, rng=rng)[""]
    distances, (row, column) = sound.values().copy(), sound.mates()
    fails = (rng.random(len(people)) < 0.04)[sound.probe_ids[row]]
    distances[row[fails], column[fails]] = distances.max()
    return {"sound": sound, "failing": fs.Scores(distances, sound.probes, "distance")}
