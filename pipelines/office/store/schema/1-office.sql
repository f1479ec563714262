-- A unit's path is its name under its parents' names, such as 城东镇/中心小学. The whole office is ''.
CREATE TABLE units (path TEXT PRIMARY KEY) STRICT;

-- A setting holds for its unit and those below it. The keys 'model:risk' and so on point to the models in use.
CREATE TABLE settings (unit TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (unit, key)) STRICT;

CREATE TABLE models (version TEXT PRIMARY KEY, job TEXT NOT NULL, saved_at TEXT NOT NULL, data BLOB NOT NULL) STRICT;
CREATE TABLE model_names (
    version TEXT NOT NULL REFERENCES models ON DELETE CASCADE, name TEXT NOT NULL, PRIMARY KEY (version, name)
) STRICT;

-- The one user of a workspace without accounts is the account ''.
CREATE TABLE accounts (
    name TEXT PRIMARY KEY, role TEXT NOT NULL, unit TEXT NOT NULL, password_hash TEXT NOT NULL,
    disabled INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE TABLE preferences (
    account TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (account, key)
) STRICT;
CREATE TABLE files (
    id TEXT PRIMARY KEY, account TEXT NOT NULL, job TEXT NOT NULL, name TEXT NOT NULL, saved_at TEXT NOT NULL,
    data BLOB NOT NULL
) STRICT;
CREATE TABLE work (account TEXT NOT NULL, job TEXT NOT NULL, state TEXT NOT NULL, PRIMARY KEY (account, job)) STRICT;

-- The log names records by ID only, so that deleting one leaves nothing of the person.
CREATE TABLE audit (
    id TEXT PRIMARY KEY, at TEXT NOT NULL, account TEXT NOT NULL, unit TEXT NOT NULL, event TEXT NOT NULL,
    kind TEXT NOT NULL, target TEXT NOT NULL, count INTEGER NOT NULL
) STRICT;
CREATE INDEX audit_by_time ON audit (at);
CREATE TRIGGER audit_is_never_changed BEFORE UPDATE ON audit BEGIN SELECT raise(ABORT, 'append only'); END;
CREATE TRIGGER audit_is_never_deleted BEFORE DELETE ON audit BEGIN SELECT raise(ABORT, 'append only'); END;

-- Rises with every change, so that a page knows when what it read is out of date.
CREATE TABLE revision (number INTEGER NOT NULL) STRICT;
INSERT INTO revision VALUES (0);
