-- A ledger as the first release left it at a stop; first-release.json is what that release listed. Never edit either.
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE actions (
        id TEXT PRIMARY KEY,
        open INTEGER NOT NULL,
        flagged INTEGER NOT NULL,
        wishes INTEGER NOT NULL,
        dealt_with INTEGER,
        entry TEXT NOT NULL
    );
INSERT INTO "actions" VALUES('a0d8e037-2d04-450a-9d20-c90309c0baf9',0,1,2,NULL,'{"id": "a0d8e037-2d04-450a-9d20-c90309c0baf9", "bot": "desk", "call_id": "call-1", "caller": "refused", "name": "book", "key": "", "wanted": {"day": "2027-01-11", "part": "morning"}, "wanted_at": 1798544151.7829313, "wishes": 2, "record": {"id": 1, "values": {"day": "2027-01-08", "part": "afternoon"}, "sure": true}, "surplus": null, "rolling_back": false, "request": null, "requests": 2, "failure": "the create was refused: HTTP 409", "refused": true, "told": true, "overdue": false, "halted": null, "held": false, "ended": true, "closed": true}');
INSERT INTO "actions" VALUES('bc3c8931-2ed4-4357-a0c9-d39183987e39',0,0,2,NULL,'{"id": "bc3c8931-2ed4-4357-a0c9-d39183987e39", "bot": "desk", "call_id": "call-1", "caller": "cancelled", "name": "book", "key": "", "wanted": null, "wanted_at": 1798544151.874541, "wishes": 2, "record": null, "surplus": null, "rolling_back": false, "request": null, "requests": 2, "failure": null, "refused": false, "told": false, "overdue": false, "halted": null, "held": false, "ended": true, "closed": true}');
INSERT INTO "actions" VALUES('65e35aec-f741-46fc-9c22-7e8e3bb3bda8',0,1,1,1,'{"id": "65e35aec-f741-46fc-9c22-7e8e3bb3bda8", "bot": "desk", "call_id": "call-1", "caller": "dealt with", "name": "book", "key": "", "wanted": {"day": "2027-01-11", "part": "morning"}, "wanted_at": 1798544151.912005, "wishes": 1, "record": null, "surplus": null, "rolling_back": false, "request": null, "requests": 1, "failure": "the create was refused: HTTP 409", "refused": true, "told": false, "overdue": false, "halted": null, "held": false, "ended": true, "closed": true}');
INSERT INTO "actions" VALUES('8237d7a3-eedd-4b1b-8ac9-68383ed5e3cf',1,1,2,NULL,'{"id": "8237d7a3-eedd-4b1b-8ac9-68383ed5e3cf", "bot": "desk", "call_id": "call-1", "caller": "replacing", "name": "book", "key": "", "wanted": {"day": "2027-01-09", "part": "morning"}, "wanted_at": 1798544152.0265417, "wishes": 2, "record": {"id": 4, "values": {"day": "2027-01-09", "part": "morning"}, "sure": true}, "surplus": {"id": 3, "values": {"day": "2027-01-08", "part": "afternoon"}, "sure": true}, "rolling_back": false, "request": {"kind": "cancel", "id": "1ce120a9-1e2f-5764-890c-c162ddc8d2fe", "values": {"day": "2027-01-08", "part": "afternoon"}, "record_id": 3, "made_at": 1798544152.0620887, "sent_at": null, "doubt_until": 1798544152.103588, "ask": true, "tries": 1, "pauses": 1, "due_at": 1798544212.103588, "cause": "HTTP 500"}, "requests": 3, "failure": null, "refused": false, "told": false, "overdue": true, "halted": null, "held": false, "ended": true, "closed": false}');
INSERT INTO "actions" VALUES('a091ffff-7897-4a12-9629-0cac45c0b156',1,1,1,NULL,'{"id": "a091ffff-7897-4a12-9629-0cac45c0b156", "bot": "desk", "call_id": "call-1", "caller": "\u5468 in doubt", "name": "book", "key": "", "wanted": {"day": "2027-01-09", "part": "morning"}, "wanted_at": 1798544152.338884, "wishes": 1, "record": null, "surplus": null, "rolling_back": false, "request": {"kind": "create", "id": "0f782a81-f797-528e-801a-400848803389", "values": {"day": "2027-01-09", "part": "morning"}, "record_id": null, "made_at": 1798544152.3392143, "sent_at": null, "doubt_until": 1798544152.3749857, "ask": true, "tries": 1, "pauses": 1, "due_at": 1798544212.3749857, "cause": "HTTP 500"}, "requests": 1, "failure": null, "refused": false, "told": false, "overdue": true, "halted": null, "held": false, "ended": false, "closed": false}');
CREATE TABLE deliveries (
        id TEXT PRIMARY KEY,
        bot TEXT NOT NULL,
        body TEXT NOT NULL,
        queued_at REAL NOT NULL,
        due_at REAL,
        tries INTEGER NOT NULL,
        cause TEXT,
        dealt_with INTEGER NOT NULL
    );
INSERT INTO "deliveries" VALUES('30d975fa-9bf6-4f97-9c36-f2657fe9c5e4','desk','{"event": "call_ended", "call_id": "call-1", "actions": [{"id": "a0d8e037-2d04-450a-9d20-c90309c0baf9", "name": "book", "key": "", "status": "failed", "wanted": {"day": "2027-01-11", "part": "morning"}, "committed": {"day": "2027-01-08", "part": "afternoon"}, "record_id": "1", "request_id": "4e686288-26d8-5269-9b7e-d6b5caa78cc9", "refused": true, "flag": "the create was refused: HTTP 409"}]}',1.79854415181872630117e+09,NULL,1,'HTTP 404',0);
CREATE INDEX open_actions ON actions (open) WHERE open;
CREATE INDEX flagged_actions ON actions (flagged) WHERE flagged;
CREATE INDEX due_deliveries ON deliveries (bot, due_at);
COMMIT;
