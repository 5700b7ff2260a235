CREATE TABLE needs (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    subject text NOT NULL,
    urgency integer NOT NULL DEFAULT 3,
    status text NOT NULL DEFAULT 'open',
    token uuid,
    expires timestamptz
);
CREATE INDEX ON needs (urgency DESC, id) WHERE status = 'open';

CREATE TABLE results (need bigint PRIMARY KEY REFERENCES needs, sha256 bytea NOT NULL, data bytea NOT NULL);

CREATE TABLE audit (seq bigint PRIMARY KEY, hash bytea NOT NULL, entry text NOT NULL);
CREATE TABLE head (seq bigint NOT NULL, hash bytea NOT NULL);
INSERT INTO head VALUES (0, '');

-- The head's row lock orders the chain. It is taken last, so it is held only for the commit.
CREATE FUNCTION log(entry text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    WITH moved AS (UPDATE head SET seq = seq + 1, hash = sha256(hash || convert_to(entry, 'UTF8')) RETURNING *)
    INSERT INTO audit SELECT seq, hash, entry FROM moved;
END $$;

CREATE FUNCTION claim(OUT need bigint, OUT granted uuid) LANGUAGE plpgsql AS $$
BEGIN
    UPDATE needs SET status = 'claimed', token = gen_random_uuid(), expires = now() + interval '15 minutes'
    WHERE id = (SELECT id FROM needs WHERE status = 'open' ORDER BY urgency DESC, id LIMIT 1 FOR UPDATE SKIP LOCKED)
    RETURNING id, token INTO STRICT need, granted;
    PERFORM log(json_build_object('type', 'claim', 'need', need, 'time', now())::text);
END $$;

CREATE FUNCTION fulfil(need bigint, granted uuid, data bytea) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE needs SET status = 'fulfilled' WHERE id = need AND status = 'claimed' AND token = granted AND expires > now();
    IF NOT FOUND THEN
        RAISE 'the lease is lost';
    END IF;
    INSERT INTO results VALUES (need, sha256(data), data);
    PERFORM log(json_build_object('type', 'fulfil', 'need', need, 'sha256', sha256(data), 'time', now())::text);
END $$;
