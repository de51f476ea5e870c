BEGIN TRANSACTION;
CREATE TABLE answers (
    model TEXT NOT NULL, key TEXT NOT NULL, text TEXT NOT NULL, finish TEXT NOT NULL,
    input_tokens INT, output_tokens INT
);
INSERT INTO "answers" VALUES('openai:x','386b504e42ab043cbed0bb87294ff56535287e2c26c014cea584f2e61b3fe846','{"text": "kept"}','finished',3,4);
CREATE TABLE batches (model TEXT NOT NULL, label TEXT PRIMARY KEY, name TEXT, keys TEXT NOT NULL);
CREATE INDEX by_request ON answers (model, key);
COMMIT;
PRAGMA user_version = 1;
