-- The tables of one ledger. @ stands for its schema.

-- One row. The lock on this table is the writers' turn.
CREATE TABLE @.turn (
    layout integer PRIMARY KEY,
    instance uuid NOT NULL DEFAULT gen_random_uuid(),
    confirmations bigint NOT NULL DEFAULT 0
);
INSERT INTO @.turn (layout) VALUES (1);

-- A line may hold \u0000, or characters that the database's encoding lacks, and jsonb takes neither.
-- So each escape and each byte past ASCII becomes an underscore first.
CREATE FUNCTION @.lacks_need_or_token(line bytea) RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    event jsonb;
BEGIN
    IF position('artifact.submitted' IN line) = 0 THEN
        RETURN false;
    END IF;
    event := replace(replace(replace(encode(line, 'escape'), E'\\\\\\\\', '_'), E'\\\\"', '_'), E'\\', '_');
    RETURN event ->> 'type' = 'artifact.submitted' AND (
        coalesce(btrim(event -> 'body' ->> 'need'), '') = '' OR
        coalesce(btrim(event -> 'body' ->> 'token_hash', '0 '), '') = '');
END $$;

CREATE TABLE @.events (
    seq bigint PRIMARY KEY CONSTRAINT seq_counts_from_one CHECK (seq >= 1),
    hash bytea NOT NULL,
    prev bytea NOT NULL,
    line bytea NOT NULL,
    prev_seq bigint GENERATED ALWAYS AS (nullif(seq - 1, 0)) STORED,
    UNIQUE (seq, hash),
    CONSTRAINT follows_the_event_before FOREIGN KEY (prev_seq, prev) REFERENCES @.events (seq, hash),
    CONSTRAINT first_prev_is_zeros CHECK (seq > 1 OR encode(prev, 'hex') = repeat('0', 64)),
    CONSTRAINT line_states_its_link CHECK (length(hash) = 32 AND starts_with(
        encode(substr(line, 1, 180), 'escape'),
        '{"hash":"' || encode(hash, 'hex') || '","seq":' || seq::text || ',"prev":"' || encode(prev, 'hex') || '"')),
    CONSTRAINT line_is_one_line CHECK (length(line) <= 1048576 AND position(decode('0a', 'hex') IN line) = length(line)),
    CONSTRAINT artifact_has_need_and_token CHECK (NOT @.lacks_need_or_token(line))
);

CREATE FUNCTION @.refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE '% is refused: the events of a ledger are only ever added to', TG_OP USING ERRCODE = 'restrict_violation';
END $$;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON @.events
    FOR EACH STATEMENT EXECUTE FUNCTION @.refuse_change();
-- It holds under session_replication_role = replica too.
ALTER TABLE @.events ENABLE ALWAYS TRIGGER append_only;

-- An upload is loose while no object stands on it: until its commit, and once it is replaced.
CREATE TABLE @.uploads (
    id text PRIMARY KEY,
    size bigint NOT NULL DEFAULT 0,
    digest bytea,
    loose_since timestamptz DEFAULT now()
);
CREATE INDEX ON @.uploads (digest);
CREATE INDEX ON @.uploads (loose_since) WHERE loose_since IS NOT NULL;

CREATE TABLE @.chunks (
    upload text REFERENCES @.uploads ON DELETE CASCADE,
    start bigint,
    data bytea NOT NULL,
    PRIMARY KEY (upload, start)
);
-- Compressing costs the server more time than all the rest of an upload.
ALTER TABLE @.chunks ALTER data SET STORAGE EXTERNAL;

CREATE TABLE @.objects (
    digest bytea PRIMARY KEY CHECK (length(digest) = 32),
    size bigint NOT NULL,
    data bytea,
    upload text REFERENCES @.uploads,
    CHECK ((data IS NULL) <> (upload IS NULL))
);
CREATE INDEX ON @.objects (upload) WHERE upload IS NOT NULL;

-- The keys of record serve, hashed. Each column is written once.
CREATE TABLE @.keys (
    id text PRIMARY KEY,
    entry bytea NOT NULL,
    revocation bytea
);

-- Settings last for the transaction alone, so that a pooler may share the session.
CREATE FUNCTION @.prepare_write() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    -- Planning would be much of a write's cost, so plans are cached. One that is made while the tables
    -- are small must not go on scanning them as they grow.
    PERFORM set_config('plan_cache_mode', 'force_generic_plan', true), set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true),
        set_config('synchronous_commit', CASE current_setting('synchronous_commit') WHEN 'remote_apply' THEN 'remote_apply' ELSE 'on' END, true);
END $$;

-- The tail is what others wrote after the event seen. It is cut at what a socket buffers, because no
-- time limit frees a server that is stuck sending.
CREATE FUNCTION @.take_turn(wait_ms bigint, stall_ms bigint, seen bigint,
    OUT head bigint, OUT head_hash text, OUT now_ms bigint, OUT tail text) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM @.prepare_write(), set_config('lock_timeout', wait_ms::text, true),
        set_config('idle_in_transaction_session_timeout', stall_ms::text, true);
    LOCK TABLE @.turn IN EXCLUSIVE MODE;
    SELECT seq, encode(hash, 'hex') INTO head, head_hash FROM @.events ORDER BY seq DESC LIMIT 1;
    IF head BETWEEN seen + 1 AND seen + 128 THEN
        SELECT CASE WHEN sum(length(line)) <= 32768 THEN encode(string_agg(line, '' ORDER BY seq), 'base64') END
        INTO tail FROM @.events WHERE seq > seen;
    END IF;
    now_ms := floor(extract(epoch FROM clock_timestamp()) * 1000);
END $$;

-- The lines are in base64, with commas between them.
CREATE FUNCTION @.append(head bigint, lines text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO @.events (seq, hash, prev, line)
    SELECT head + n, decode(encode(substr(line, 10, 64), 'escape'), 'hex'),
        decode(encode(substr(line, 91 + length((head + n)::text), 64), 'escape'), 'hex'), line
    FROM string_to_table(lines, ',') WITH ORDINALITY AS t (encoded, n), decode(encoded, 'base64') AS line;
END $$;

-- Bytes that are there already are replaced, which also mends damaged ones.
CREATE FUNCTION @.keep(new_digest bytea, new_size bigint, new_data bytea, new_upload text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO @.objects (digest, size, data, upload) VALUES (new_digest, new_size, new_data, new_upload)
    ON CONFLICT (digest) DO UPDATE SET size = excluded.size, data = excluded.data, upload = excluded.upload;
    UPDATE @.uploads SET loose_since = now() WHERE digest = new_digest;
    IF new_upload IS NOT NULL THEN
        UPDATE @.uploads SET digest = new_digest, loose_since = NULL WHERE id = new_upload AND size = new_size;
        IF NOT FOUND THEN
            RAISE 'the database lost part of an upload; send the file again';
        END IF;
    END IF;
END $$;
