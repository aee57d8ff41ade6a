"""The database's format. A released step is never edited: a change is a new step."""

_VERSION_1 = """
CREATE TABLE documents (
    key INTEGER PRIMARY KEY AUTOINCREMENT,  -- never reused, so caches can trust it
    identity TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    sender TEXT NOT NULL,
    message TEXT,  -- a hash of the Message-ID
    answers TEXT,  -- and of the parent's
    size INTEGER NOT NULL,
    written REAL,
    first_seen REAL NOT NULL
);
CREATE INDEX documents_by_sender ON documents (sender);
CREATE INDEX documents_by_parent ON documents (answers) WHERE answers IS NOT NULL;
CREATE TABLE contents (  -- apart, so that scanning the documents reads no text
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL,
    title TEXT NOT NULL,
    people TEXT NOT NULL,
    venue TEXT NOT NULL,
    thread TEXT NOT NULL,
    parent TEXT NOT NULL,
    is_bulk INTEGER NOT NULL,
    text TEXT NOT NULL
);
CREATE TABLE locations (
    source TEXT NOT NULL,
    container TEXT NOT NULL,
    item TEXT NOT NULL,
    key INTEGER NOT NULL,
    role TEXT NOT NULL,
    is_answered INTEGER NOT NULL,
    is_starred INTEGER NOT NULL,
    PRIMARY KEY (source, container, item)
) WITHOUT ROWID;
CREATE INDEX locations_by_key ON locations (key, role);
CREATE INDEX locations_by_role ON locations (source, role, key);
CREATE TABLE unplaced (key INTEGER PRIMARY KEY);
CREATE TRIGGER note_unplaced AFTER DELETE ON locations
    BEGIN INSERT OR IGNORE INTO unplaced VALUES (old.key); END;
CREATE TABLE containers (
    source TEXT NOT NULL,
    container TEXT NOT NULL,
    cursor TEXT NOT NULL DEFAULT '',
    problems TEXT,
    PRIMARY KEY (source, container)
) WITHOUT ROWID;
CREATE TABLE sources (
    name TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    target TEXT NOT NULL,
    synced REAL,
    error TEXT,
    remaining INTEGER NOT NULL DEFAULT 0,
    newest REAL NOT NULL DEFAULT 0  -- the latest Date of its mail that is not in the future
);
CREATE TABLE seen (  -- outlives the mail, so that none is ever new twice
    source TEXT NOT NULL,
    identity TEXT NOT NULL,
    PRIMARY KEY (source, identity)
) WITHOUT ROWID;
CREATE TABLE arrivals (  -- the items of the log
    item INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    identity TEXT NOT NULL,
    message TEXT NOT NULL,  -- a hash of the Message-ID
    arrived REAL NOT NULL,
    received REAL,
    flags TEXT NOT NULL,
    was_in_inbox INTEGER NOT NULL,
    is_scored INTEGER NOT NULL DEFAULT 0,
    reasons TEXT,  -- erased with the mail
    UNIQUE (identity, source)
);
CREATE INDEX arrivals_waiting ON arrivals (item) WHERE NOT is_scored;
CREATE INDEX arrivals_by_time ON arrivals (arrived);
CREATE TABLE scores (
    item INTEGER NOT NULL,
    arm TEXT NOT NULL,
    model INTEGER NOT NULL,
    score REAL NOT NULL,
    action TEXT NOT NULL,
    probability REAL NOT NULL,
    time REAL NOT NULL,
    PRIMARY KEY (item, arm)
) WITHOUT ROWID;
CREATE TABLE outcomes (
    item INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    time REAL NOT NULL,
    PRIMARY KEY (item, outcome)
) WITHOUT ROWID;
CREATE TABLE marks (
    item INTEGER PRIMARY KEY,
    account TEXT NOT NULL,
    style TEXT NOT NULL,
    state TEXT NOT NULL,
    place TEXT,  -- UIDVALIDITY/UID in the inbox
    has_keyword INTEGER NOT NULL DEFAULT 0,
    time REAL NOT NULL
);
CREATE INDEX marks_by_state ON marks (account, state);
CREATE TABLE feedback (identity TEXT PRIMARY KEY, is_wanted INTEGER NOT NULL, time REAL NOT NULL);
CREATE TABLE jobs (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, result TEXT);
CREATE TABLE troubles (task TEXT PRIMARY KEY, cause TEXT NOT NULL);
CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL);
INSERT INTO counters VALUES ('identity', abs(random() % 4294967296))
"""

_VERSION_2 = """
ALTER TABLE arrivals ADD COLUMN thread TEXT;
ALTER TABLE arrivals ADD COLUMN shows_stars INTEGER NOT NULL DEFAULT 0;
CREATE TABLE duels (
    time REAL NOT NULL,
    first TEXT NOT NULL,
    second TEXT NOT NULL,
    query TEXT NOT NULL,  -- a hash
    winner TEXT
);
CREATE TABLE survey_terms (
    source TEXT NOT NULL,
    term TEXT NOT NULL,
    kind TEXT,  -- this and the rest are null for a term that was answered on an earlier list
    method TEXT,
    has_network INTEGER,
    place INTEGER
);
CREATE TABLE survey_answers (
    term TEXT PRIMARY KEY,
    specificity INTEGER NOT NULL,  -- 0 for an irrelevant term
    side TEXT,
    is_invented INTEGER NOT NULL
);
CREATE TABLE clicks (
    id INTEGER PRIMARY KEY,
    time REAL NOT NULL,
    key INTEGER,
    query TEXT,  -- a hash, erased with the document
    weights TEXT NOT NULL,  -- as learned from this click and the earlier ones
    page TEXT NOT NULL  -- the ranks and signals of the hits that the user chose among
);
CREATE INDEX clicks_by_key ON clicks (key);
CREATE INDEX contents_by_path ON contents (id) WHERE thread = '';
CREATE TRIGGER unlink_clicks AFTER DELETE ON contents  -- an edited file hands its clicks on
    WHEN EXISTS (SELECT 1 FROM clicks WHERE key = old.key)
    BEGIN UPDATE clicks SET (key, query) = (
        SELECT key, clicks.query FROM contents JOIN documents USING (key)
        WHERE contents.id = old.id AND thread = '' AND kind = 'file' ORDER BY key DESC
    ) WHERE key = old.key; END
"""

_VERSION_3 = """
CREATE INDEX containers_with_problems ON containers (source) WHERE problems NOT NULL;
CREATE INDEX locations_reacted_to ON locations (key) WHERE is_answered OR is_starred;
ALTER TABLE sources ADD COLUMN documents INTEGER NOT NULL DEFAULT 0;
UPDATE sources SET documents = (SELECT count(DISTINCT key) FROM locations WHERE source = name);
CREATE TRIGGER count_placed AFTER INSERT ON locations
    WHEN (SELECT count(*) FROM (
        SELECT 1 FROM locations WHERE key = new.key AND +source = new.source LIMIT 2)) = 1
    BEGIN UPDATE sources SET documents = documents + 1 WHERE name = new.source; END;
CREATE TRIGGER count_unplaced AFTER DELETE ON locations
    WHEN NOT EXISTS (SELECT 1 FROM locations WHERE key = old.key AND +source = old.source)
    BEGIN UPDATE sources SET documents = documents - 1 WHERE name = old.source; END
"""

MIGRATIONS = (_VERSION_1, _VERSION_2, _VERSION_3)
