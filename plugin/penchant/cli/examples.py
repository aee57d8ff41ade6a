"""What `--help` ends with, for each command. The people in it are invented."""

EXAMPLES = {
    "": """
        penchant init --me you@example.org
        penchant source add ~/Documents
        penchant sync
        penchant search --help    # every command has examples
    """,
    "demo": """
        penchant demo --once    # a tour
        penchant demo           # the tour, and then a daemon to try commands on
    """,
    "init": """
        penchant init --me you@example.org
        penchant init --me you@work.example --me old@example.org
    """,
    "source": """
        penchant source add ~/Documents
        penchant source list
    """,
    "source add": """
        penchant source add ~/Documents
        penchant source add ~/Papers --use search    # read, not written by you
        penchant source add you@gmail.com
        penchant source add imaps://you@mail.example --password-command 'pass mail'
        penchant source add openalex "Ann Lee"
        penchant source add linkedin ~/Downloads/export.zip --network
    """,
    "source list": """
        penchant source list
        penchant source list --json | jq -r '.[].name'
    """,
    "source remove": "penchant source remove documents",
    "sync": """
        penchant sync
        penchant sync documents    # this source alone
    """,
    "run": """
        penchant run                # Ctrl-C stops it
        penchant run --port 8000
        penchant service install    # the same, from every login on
    """,
    "web": """
        penchant web
        penchant web --print    # a link to paste into a browser
    """,
    "search": """
        penchant search ice core                  # all the words, in any form
        penchant search '"ice core"'              # a phrase
        penchant search firn OR névé -forecast    # either of two, and not a third
        penchant search 'glaci*'                  # a word's beginning
        penchant search from:ann to:me title:minutes
        penchant search type:pdf in:notes after:2024-03 before:yesterday
        penchant search firn --open 2
    """,
    "mail": """
        penchant mail preview --past 7
        penchant mail digest
        penchant mail undo
    """,
    "mail preview": """
        penchant mail preview             # mail that is waiting to be judged
        penchant mail preview --past 7    # last week's
    """,
    "mail digest": """
        penchant mail digest
        penchant mail digest --days 7 --near 0
    """,
    "mail feedback": "penchant mail feedback less '<1234@example.org>'",
    "mail filter": "penchant mail filter < message.eml > scored.eml",
    "mail undo": "penchant mail undo",
    "mail resume": "penchant mail resume",
    "profile": """
        penchant profile --top 50
        penchant profile --profile documents    # from this source alone
        penchant profile ban invoice
    """,
    "profile pin": 'penchant profile pin firn "ice core"',
    "profile ban": 'penchant profile ban invoice "kind regards"',
    "profile reset": "penchant profile reset invoice",
    "status": """
        penchant status
        penchant status --json | jq '.[].skipped'
    """,
    "experts": """
        penchant experts ice cores
        penchant experts firn --group example.org --limit 3
    """,
    "topics": """
        penchant topics
        penchant topics ice core    # one topic, with its neighbours
        penchant topics --person "Ann Lee"
        penchant topics --skos > topics.jsonld
    """,
    "people": """
        penchant people --limit 50
        penchant people show Ann Lee
    """,
    "people list": """
        penchant people list lee
        penchant people list --group example.org
    """,
    "people show": "penchant people show Ann Lee",
    "people merge": 'penchant people merge "Ann Lee" "Ann Berg"',
    "people split": 'penchant people split "A. Lee"',
    "venues": """
        penchant venues draft.pdf
        penchant venues draft.tex --calls calls.csv
    """,
    "rerank": """
        rg -l firn | penchant rerank
        recollq -b firn | penchant rerank --query firn
        notmuch search --output=files firn | penchant rerank --limit 20
        penchant rerank --whoosh indexdir --field content --query firn
    """,
    "score": """
        penchant score message.eml
        penchant score list.mbox --no-learning --json
    """,
    "keyphrases": """
        penchant keyphrases paper.pdf
        penchant keyphrases papers.bib --top 5 --json
    """,
    "read": """
        penchant read paper.pdf
        penchant read list.mbox --json
    """,
    "experiment": """
        penchant experiment replay
        penchant experiment report --html report.html
    """,
    "experiment replay": """
        penchant experiment replay
        penchant experiment replay --apply    # and weigh the sources by it
        penchant experiment replay --queries queries.txt --qrels qrels.txt
    """,
    "experiment report": """
        penchant experiment report
        penchant experiment report --replay --html report.html
    """,
    "experiment interleave": """
        penchant experiment interleave documents linkedin
        penchant experiment interleave --off
    """,
    "experiment export": "penchant experiment export my-figures.json",
    "experiment merge": "penchant experiment merge ann.json bob.json --html study.html",
    "survey": """
        penchant survey
        penchant survey --export terms.csv    # to answer in a spreadsheet
        penchant survey --answers terms.csv
    """,
    "doctor": "penchant doctor",
    "service": """
        penchant service install
        penchant service uninstall
    """,
    "service install": """
        penchant service install
        penchant service install --print    # see what it would write
    """,
    "service uninstall": "penchant service uninstall",
    "completion": """
        penchant completion bash > ~/.penchant.bash    # source it in ~/.bashrc
        penchant completion zsh > ~/.penchant.zsh      # in ~/.zshrc, after compinit
        penchant completion fish > ~/.config/fish/completions/penchant.fish
    """,
    "backup": """
        penchant backup ~/penchant.zip
        penchant backup ~/penchant.zip --replace    # over the last one
    """,
    "restore": """
        penchant restore ~/penchant.zip --latest     # the old machine has stopped
        penchant restore ~/penchant.zip --replace    # back to an earlier state
    """,
    "export": """
        penchant export ~/penchant-export
        penchant export ~/penchant-export --top 100
    """,
    "forget": """
        penchant forget linkedin
        penchant forget --all --yes
    """,
}


def examples_of(path: str) -> str:
    """As an epilog, which click leaves unwrapped after a backspace."""
    lines = [f"  {line.strip()}" for line in EXAMPLES[path].strip().splitlines()]
    return "\n".join(["\b", "Examples:", *lines])
