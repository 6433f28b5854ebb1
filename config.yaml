# Override any key for one command with --set section.key=value.
format: 2                     # keeps this study's defaults; do not edit
design: decisive              # a built-in name, patterns or a sheet of lists
seed: 2012                    # fixes the lists and every simulation

# The words, and the lists that hide the design.
stimuli:
  fillers: 0.2                # share of lists with no repeated word
  pool: null                  # your own word file; null is the English pool
  language: en                # the pool's language, such as en, es or de

# One visit to the lab.
session:
  lists: 30                   # lists in a session, after practice
  practice: 1                 # practice lists, never analysed
  sessions: 1                 # sessions for each person
  recall: typed               # typed or spoken
  judgement: false            # ask a question about each word as it is shown
  break_every: 10             # lists between breaks; 0 for none
  rooms: 1                    # computers that test people
  room: 1                     # which of them this one is

# Durations, in seconds.
timing:
  word: 1.6                   # each word
  gap: [0.8, 1.2]             # blank after a word: a range, or one number
  distractor: 12.0            # sums before recall; 0 for none
  recall: 45.0                # time to recall a list

# Scoring. Letter case and accents never count against a response.
scoring:
  typos: true                 # credit clear misspellings of a studied word
  plurals: true               # credit dogs for dog, and dog for dogs
  accept: {}                  # other answers to credit, as {sofa: couch}

# Spoken recall.
speech:
  microphone: null            # part of its name; null is the system's default
  model: openai/whisper-large-v3-turbo  # a Whisper model's hub name, or a folder

# What is left out of the analysis. The report counts each rule.
exclusions:
  min_distractor_accuracy: 0.6  # drop a session with a lower share of sums right
  min_problems_judged: 20     # if it has at least this many answers
  min_recalls: 1.0            # drop a session with fewer correct recalls per list
  min_lists_judged: 5         # if it has at least this many lists
  took_notes: true            # drop a session in which notes were taken
  interrupted: true           # drop a list that was interrupted
  max_onset_error: 0.5        # drop a list with a word this many seconds off time

# What the verdict asks of the data.
inference:
  level: 0.05                 # one-sided significance level
  smallest_alpha: 0.3         # the smallest TD effect of interest: its alpha
  smallest_gamma: 0.8         # and its gamma
  min_participants: 10        # fewest people for a verdict
  min_opportunities: 50       # fewest I->B opportunities for a verdict

# The model that simulates and predicts (all its keys: docs/models.md).
model:
  alpha: 0.3                  # TD's learning rate; 0 is Hebbian learning
  gamma: 0.8                  # TD's discount: how far it looks ahead
