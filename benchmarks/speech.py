"""Accuracy and CPU time of spoken recall, from recording to scored table.

    python benchmarks/speech.py [SET] [--lists N] [--model NAME] [--stock]

SET is `talk` or `tuxpaint`, which the manual reports, or `tuning` or `ktuberling`, for working on
the rules. `--stock` also times faster-whisper on its own, with the same recordings and model.
"""

import argparse
import time
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from faster_whisper import WhisperModel
from synthetic_speech import PEOPLE, recall_period, recorded_words

from recallab.analysis.data.table import from_table
from recallab.analysis.scoring.config import Scoring
from recallab.analysis.scoring.score import score
from recallab.analysis.scoring.speech.config import Speech
from recallab.analysis.scoring.speech.models import locate
from recallab.analysis.scoring.speech.recogniser import Recogniser
from recallab.analysis.scoring.speech.transcripts import recall_rows
from recallab.study import Study
from recallab.study_lists import study_pool

SYNTHETIC = yaml.safe_load(Path(__file__).with_name("speech_sets.yaml").read_bytes())
LIST_LENGTH, INTRUSIONS, HUMAN_LISTS = 16, 0.15, 6
#: A credit counts as true only if its word began within this many seconds of it.
TOLERANCE = 0.5


def periods(name):
    pool = [word.lower() for word in study_pool(Study("nowhere")).words]
    return _recorded(name, pool) if name in PEOPLE else _synthetic(pool, **SYNTHETIC[name])


def _synthetic(pool, seed, voices, sentences, responses):
    """Every third holds four sentences, half of them on average in a second voice."""
    rng = np.random.default_rng(seed)
    for number, said in enumerate(map(str.split, responses)):
        voice, other = (voices[at % len(voices)] for at in (number, number + 1))
        recalled = [word for word in said if rng.random() > INTRUSIONS]
        studied = recalled + _unsaid(pool, said, LIST_LENGTH - len(recalled), rng)
        talk = [
            (voice if "{}" in text or rng.random() < 0.5 else other, text.format(studied[-1]))
            for text in rng.choice(sentences, 0 if number % 3 else 4, replace=False).tolist()
        ]
        yield recall_period(voice, studied, said, talk, rng)


def _recorded(person, pool):
    """Each of a person's words once, with no intrusions and no talk."""
    rng = np.random.default_rng(14)
    words = rng.permutation(list(recorded_words(person))).tolist()
    for number in range(HUMAN_LISTS):
        said = words[number::HUMAN_LISTS]
        studied = said + _unsaid(pool, words, LIST_LENGTH - len(said), rng)
        yield recall_period(person, studied, said, [], rng)


def _unsaid(pool, said, count, rng):
    return rng.choice([word for word in pool if word not in said], count, replace=False).tolist()


def scored(studied, words):
    key = {"subject": "synthetic", "list": 1}
    study = [
        key | {"trial_type": "study", "position": position, "item": word}
        for position, word in enumerate(studied, 1)
    ]
    table = pd.DataFrame(study + recall_rows(key, words, studied))
    events = score(from_table(table), Scoring()).events
    return list(events[events["trial_type"] == "recall"].itertuples())


def tally(period, words):
    """Counts for one list, and the onset errors of its true credits."""
    responses = scored(period.studied, words)

    def near(onset):
        return [one for one in responses if abs(one.time - onset) < TOLERANCE]

    errors, missed = [], []
    for word, onset in period.said:
        if credits := [one for one in near(onset) if one.scored_item == word]:
            errors.append(min(abs(one.time - onset) for one in credits))
        elif word in period.studied:
            missed.append(onset)
    in_talk = [
        (one, text.lower())
        for text, start, end in period.talk
        for one in responses
        if start - 0.1 < one.time < end
    ]
    quoted = [one for one, text in in_talk if one.scored_item and one.scored_item in text]
    credits = sum(bool(one.scored_item) for one in responses)
    counts = {
        "studied words said": len(errors) + len(missed),
        "credited": len(errors),
        "missed, sent to review": sum(any(one.doubtful for one in near(at)) for at in missed),
        "credits": credits,
        "credits of studied words in talk": len(quoted),
        "those sent to review": sum(one.doubtful for one in quoted),
        "false credits": credits - len(errors) - len(quoted),
        "intrusions said": sum(word not in period.studied for word, _ in period.said),
        "intrusions scored": len(responses) - credits,
        "words of talk": sum(len(text.split()) for text, _, _ in period.talk),
        "those scored as intrusions": sum(not one.scored_item for one, _ in in_talk),
        "responses": len(responses),
        "sent to review": sum(one.doubtful for one in responses),
    }
    return counts, errors


def report(made, transcribed):
    counts, errors = zip(*map(tally, made, transcribed), strict=True)
    table = pd.DataFrame(list(counts)).groupby([period.voice for period in made]).sum().T
    print(table.assign(all=table.sum(axis=1)).to_string())
    median, high = 1000 * np.percentile(np.concatenate(errors), [50, 90])
    print(f"onset error: median {median:.0f} ms, 90th percentile {high:.0f} ms")


def timed(name, transcribe, made):
    before = time.process_time()
    results = [transcribe(period.audio) for period in made]
    print(f"{name}: {(time.process_time() - before) / len(made):.1f} s of CPU for each list")
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", nargs="?", choices=[*SYNTHETIC, *PEOPLE], default="talk")
    parser.add_argument("--lists", type=int)
    parser.add_argument("--model", default=Speech().model)
    parser.add_argument("--stock", action="store_true")
    options = parser.parse_args()
    made, folder = list(islice(periods(options.set), options.lists)), locate(options.model).folder
    report(made, timed("recallab", Recogniser(folder, "en", threads=1).recognise, made))
    if options.stock:
        stock = WhisperModel(str(folder), "cpu", compute_type="int8", cpu_threads=1)
        how = {"language": "en", "word_timestamps": True, "vad_filter": True}
        timed("faster-whisper", lambda audio: list(stock.transcribe(audio, **how)[0]), made)


if __name__ == "__main__":
    main()
