"""Speech to words."""

from pathlib import Path
from typing import Annotated

import typer

from recallab import outputs
from recallab.commands.command import command
from recallab.commands.options import Workers
from recallab.errors import StudyError
from recallab.study import Study
from recallab.terminal import Outcome, progress, say

Folder = Annotated[
    Path | None,
    typer.Argument(
        metavar="FOLDER", help="N.wav and N.lst files. Default: this study's recordings."
    ),
]
Out = Annotated[Path | None, typer.Option(help="The recall table to write for FOLDER.")]


@command
def transcribe(
    study: Study, folder: Folder = None, out: Out = None, workers: Workers = None
) -> Outcome:
    """Turn recordings into words with onset times, on this computer."""
    from recallab.analysis.data.read import read
    from recallab.analysis.data.write import write_table
    from recallab.analysis.scoring.speech.folder import read_recordings, recall_table
    from recallab.analysis.scoring.speech.transcriber import Transcriber, is_done, jobs
    from recallab.analysis.scoring.speech.transcripts import attach, transcripts_folder
    from recallab.loading import review_command

    model, language = study.config.speech.model, study.config.stimuli.language
    if out is not None:
        if folder is None:
            raise StudyError(
                "--out goes with a FOLDER. For this study, use `recallab score --out`."
            )
        outputs.check_table(study, out, "confidence")
        dataset = read_recordings(folder, language)
        kept = out.with_name(f"{out.name}.transcripts")
    elif any((source := folder or study.data).rglob("*.jsonl")):
        dataset = read(source)
        kept = transcripts_folder(dataset.origin, study.transcripts)
    else:
        raise StudyError(
            f"There are no sessions in {source}. For a folder of N.wav and N.lst files, "
            "run `recallab transcribe FOLDER --out FILE`."
        )
    work = jobs(dataset, kept, language)
    if not work:
        raise StudyError("These sessions have no recordings. Speech is session.recall: spoken.")
    if waiting := [job for job in work if not is_done(job, model)]:
        say(f"Loading {model}. A model from the hub is downloaded the first time.")
        transcriber = Transcriber(model, study.folder, workers)
        with progress("Transcribing") as report:
            transcriber.run(waiting, report)
    whole = attach(dataset, kept)
    if out is not None:
        write_table(recall_table(whole), out)
    problems = whole.notices[len(dataset.notices) :]
    words = len(whole.events) - len(dataset.events)
    lines = [
        f"Recordings: {len(work)} ({len(waiting)} new). Words: {words}.",
        *whole.notices,
        f"Listen to the doubtful words with `{review_command(out or folder)}`.",
    ]
    summary = {"recordings": len(work), "transcribed": len(waiting), "words": words}
    faults = {"problems": problems, "notices": dataset.notices}
    return Outcome({**summary, **faults}, "\n".join(lines), failed=bool(problems))
