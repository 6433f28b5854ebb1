"""Starting a study: its folder and its lists."""

from collections import Counter, defaultdict
from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from recallab.commands.command import command
from recallab.errors import StudyError
from recallab.study import CONFIG_FILE, QUESTIONS_FILE, TEXT_FILE, Study
from recallab.terminal import Outcome, table

PARTICIPANTS, MAX_PARTICIPANTS = 40, 10_000


@command
def init(
    study: Study,
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="Made if it is missing. Default: this folder.")
    ] = Path(),
) -> Outcome:
    """Start a study folder: its config, screen text, questions and a launcher to double-click."""
    from recallab.config_text import study_files
    from recallab.files import yaml_file
    from recallab.files.stored import write_atomic
    from recallab.launcher import write_launcher

    folder = study.folder / folder
    if folder.is_file():
        raise StudyError(f"{folder} is a file. Name a folder for the study.")
    config = Study(folder, study.overrides).config
    files = study_files(config)
    kept = [name for name in files if (folder / name).exists()]
    sections = {"text": TEXT_FILE, "questions": QUESTIONS_FILE}
    for section in yaml_file.read(folder / CONFIG_FILE) if CONFIG_FILE in kept else ():
        files.pop(sections.pop(section, ""), None)  # the config holds it
    for key in study.overrides:
        name = sections.get(key.partition(".")[0], CONFIG_FILE)
        if name in kept:
            raise StudyError(
                f"{folder / name} exists, and init never overwrites it. Set {key} in that file, "
                "or start another folder."
            )

    before = set(folder.glob("*"))
    for name, text in files.items():
        if name not in kept:
            write_atomic(folder / name, text)
    write_launcher(folder)
    written = sorted(path.name for path in set(folder.glob("*")) - before)

    lines = [f"Study folder: {folder.resolve()}"]
    lines += [f"  wrote {name}" for name in written] + [f"  kept {name} as it is" for name in kept]
    if config.stimuli.pool and not (folder / config.stimuli.pool).exists():
        lines.append(f"Note: put your pool at {folder / config.stimuli.pool}; it is not there yet.")
    lines.append(
        f"Next, in that folder: read {CONFIG_FILE}, and put your consent into {TEXT_FILE}.\n"
        "Then run `recallab power`, `prereg`, `lists`, `check` and `run --pilot`, in that order."
    )
    return Outcome({"folder": folder.resolve(), "written": written, "kept": kept}, "\n".join(lines))


@command
def lists(
    study: Study,
    participants: Annotated[
        int, typer.Option(min=1, max=MAX_PARTICIPANTS, help="More can be added at any time.")
    ] = PARTICIPANTS,
    replace: Annotated[
        bool,
        typer.Option("--replace", help="Adopt changed settings, for everyone not yet run."),
    ] = False,
) -> Outcome:
    """Write each participant's word lists under lists/."""
    from recallab.files.stored import write_atomic
    from recallab.list_store import SHEET, ListStore
    from recallab.stimuli.list_sheet import list_sheet
    from recallab.stimuli.lists import ListMaker

    study.warn_if_bare()
    store, session, sheet = ListStore(study), study.config.session, study.lists / SHEET
    maker, edit = store.maker, store.sheet_edit()
    earlier = [] if replace else store.slots()
    if maker.participants:
        participants = len(maker.participants)
    made = store.write([*range(1, participants + 1), *earlier], replace)
    notices = maker.remarks()
    if edit:
        names = (sheet.with_stem(f"{sheet.stem}_edited_{n}") for n in count(1))
        aside = next(path for path in names if not path.exists())
        write_atomic(aside, sheet.read_bytes())
        notices.append(f"{edit} Your copy is now lists/{aside.name}.")
    write_atomic(sheet, list_sheet(made))
    if store.kept:
        notices.append(
            "Sets that have been run keep the lists that earlier settings made: "
            f"{', '.join(map(str, store.kept))}."
        )
    if replace and session.rooms > 1:
        notices.append("Make the same change, and run this command, in every other room.")

    every = [one for sessions in made.values() for session in sessions for one in session]
    counts = Counter(one.condition for one in every)
    cued = Counter(one.condition for one in every if one.cue)
    groups = Counter(filter(None, (sessions[0][-1].group for sessions in made.values())))
    patterns = defaultdict(set)
    for design in (one.design for one in maker.makers if isinstance(one, ListMaker)):
        for condition in design.conditions:
            patterns[condition.name].add(condition.pattern)
    shown = {name: min(own) if len(own) == 1 else "several" for name, own in patterns.items()}
    rows = [(name, shown.get(name, ""), counts[name], cued[name]) for name in sorted(counts)]
    source = f"a pool of {len(maker.pool.words):,} words" if patterns else "your sheet"
    lines = [
        f"Made lists from {source}.",
        f"Participants: {len(made):,}. Sessions for each: {session.sessions}. "
        f"Lists in a session: {session.lists}.",
        "",
        table(["Condition", "Pattern", "Lists", "Cued"], rows),
        "",
        *([table(["Group", "Participants"], groups.items()), ""] if groups else []),
        *(f"Note: {notice}" for notice in notices),
        f"To read them, open {sheet}",
    ]
    data = {
        "participants": len(made),
        "sessions": session.sessions,
        "lists_per_session": session.lists,
        "pool_size": len(maker.pool.words),
        "conditions": {name: {"lists": n, "cued": n_cued} for name, _, n, n_cued in rows},
        "groups": dict(groups),
        "kept": store.kept,
        "sheet": sheet,
        "notices": notices,
    }
    return Outcome(data, "\n".join(lines))
