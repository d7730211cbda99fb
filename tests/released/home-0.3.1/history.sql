BEGIN TRANSACTION;
CREATE TABLE history
    (id INTEGER PRIMARY KEY, project, command, UNIQUE (project, command));
INSERT INTO "history" VALUES(1,CAST('@ROOT@/project' AS BLOB),'echo bro''''ken; false');
COMMIT;
PRAGMA user_version = 1;
